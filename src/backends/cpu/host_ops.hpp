// The jobs of core/reference as plain loops.
#pragma once

#include "backends/device_ops.hpp"

namespace gemmsweep::cpu {

class HostOps : public DeviceOps {
 public:
  [[nodiscard]] Memory allocate(std::int64_t bytes) override;
  void set(void* data, std::uint8_t byte, std::int64_t bytes) override;
  void upload(void* data, const void* source, std::int64_t bytes) override;
  void fill(const reference::FillJob& job) override;
  void fold(const reference::FoldJob& job) override;
  [[nodiscard]] CheckResult scan(const reference::ScanJob& job) override;
  [[nodiscard]] CheckResult compare(const reference::CompareJob& job) override;
  void wait() override {}
  [[nodiscard]] double quick_operations() const override { return 0x1p26; }
};

}  // namespace gemmsweep::cpu
