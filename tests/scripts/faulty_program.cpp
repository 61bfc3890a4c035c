// Does what the sanitizers must notice: reads past an allocation or, given an argument, overflows.
#include <limits>
#include <memory>

int main(int count, char** /*arguments*/) {
  if (count > 1) return std::numeric_limits<int>::max() + count;
  const auto values = std::make_unique<int[]>(count);
  return *(values.get() + count);
}
