#include "preload/card.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "library/driver.hpp"
#include "preload/settings.hpp"

namespace gemmsweep::preload {
namespace {

using library::driver;

// Scratch never takes more than half of what the program has left.
bool can_spare(std::size_t bytes, std::size_t already_ours = 0) {
  std::size_t free = 0, total = 0;
  return driver().free_memory(&free, &total) == CUDA_SUCCESS && (free + already_ours) / 2 >= bytes;
}

// One handle stands for another stream in each thread.
const void* identity_of(CUstream stream) {
  thread_local const char this_thread = 0;
  return stream == CU_STREAM_PER_THREAD ? static_cast<const void*>(&this_thread) : stream;
}

CUmemoryPool new_pool(CUdevice device, cuuint64_t kept_bytes) {
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = device;
  CUmemoryPool pool = nullptr;
  if (const CUresult error = driver().create_pool(&pool, &properties); error != CUDA_SUCCESS) {
    warn("calls that need scratch stay with cuBLAS: cuMemPoolCreate gave error " +
         std::to_string(error));
    return nullptr;
  }
  driver().set_pool_attribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept_bytes);
  // To reuse memory, it would make one stream wait for another, which may itself be waiting.
  int allowed = 0;
  driver().set_pool_attribute(pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, &allowed);
  return pool;
}

}  // namespace

void GiveBack::operator()(char* memory) const {
  driver().give_back(reinterpret_cast<CUdeviceptr>(memory), stream);
}

Card::Card() {
  if (driver().context_device(&device_) != CUDA_SUCCESS) return;
  std::array<char, 256> text{};
  driver().device_name(text.data(), text.size() - 1, device_);
  name = text.data();
  int major = 0, minor = 0;
  driver().device_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device_);
  driver().device_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device_);
  capability = (major * 10) + minor;
  std::size_t memory = 0;
  driver().device_memory(&memory, device_);
  scratch_cap = settings().scratch_bytes.value_or(memory / 8);
}

bool Card::may_lend(std::size_t bytes, const void* stream) {
  cuuint64_t held = 0;
  driver().pool_attribute(*pool_, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &held);
  if (held < std::exchange(held_bytes_, held)) granted_.clear();
  std::size_t& granted = granted_[stream];
  if (bytes <= std::min<std::size_t>(granted, held)) return true;
  // What the other streams have had may still be queued there, and the pool then grows.
  std::size_t others = 0;
  for (const auto& [owner, largest] : granted_) others += owner != stream ? largest : 0;
  if (!can_spare(bytes + std::min<std::size_t>(others, held), held)) return false;
  granted = std::max(granted, bytes);
  return true;
}

Loan Card::borrow(std::size_t bytes, CUstream stream) {
  const std::scoped_lock lock(mutex_);
  if (!pool_) pool_ = new_pool(device_, scratch_cap);
  if (*pool_ == nullptr || !may_lend(bytes, identity_of(stream))) return nullptr;
  CUdeviceptr memory = 0;
  if (driver().borrow(&memory, bytes, *pool_, stream) != CUDA_SUCCESS) return nullptr;
  return {reinterpret_cast<char*>(memory), {stream}};
}

char* Card::keep_for_graph(std::size_t bytes, CUstream stream, cuuint64_t capture) {
  const void* const owner = identity_of(stream);
  const std::scoped_lock lock(mutex_);
  for (const Block& block : blocks_) {
    if (block.capture == capture && block.stream == owner && block.bytes >= bytes) {
      return reinterpret_cast<char*>(block.memory);
    }
  }
  CUdeviceptr memory = 0;
  if (kept_bytes_ + bytes > scratch_cap / 8 || !can_spare(bytes) ||
      driver().allocate(&memory, bytes) != CUDA_SUCCESS) {
    return nullptr;
  }
  kept_bytes_ += bytes;
  blocks_.push_back({capture, owner, bytes, memory});
  return reinterpret_cast<char*>(memory);
}

}  // namespace gemmsweep::preload
