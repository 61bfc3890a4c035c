// A GPU as one CUDA context sees it, and the scratch that our kernels get there.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace gemmsweep::preload {

struct GiveBack {
  CUstream stream = nullptr;
  void operator()(char* memory) const;
};

// Device memory for what is enqueued on one stream while the loan lasts.
using Loan = std::unique_ptr<char, GiveBack>;

// Its functions need the context to be current, and a RelaxedCapture.
class Card {
 public:
  Card();

  std::string name;
  int capability = 0;  // 90 for 9.0
  // The most scratch that one call gets, and that is kept for the next.
  std::size_t scratch_cap = 0;

  // From a pool whose idle memory the driver takes back when the program needs it. Null where
  // memory is short.
  Loan borrow(std::size_t bytes, CUstream stream);

  // A graph keeps its addresses and may replay at any time, so it keeps its scratch too. All graphs
  // together get an eighth of the cap. Null beyond that, and where memory is short.
  char* keep_for_graph(std::size_t bytes, CUstream stream, cuuint64_t capture);

 private:
  // One stream's calls in one capture run one after the other, and so can share a block.
  struct Block {
    cuuint64_t capture;
    const void* stream;
    std::size_t bytes;
    CUdeviceptr memory;
  };

  // Asks the driver for the free memory, which is slow, only where the pool may have to grow.
  bool may_lend(std::size_t bytes, const void* stream);

  CUdevice device_ = 0;
  std::mutex mutex_;
  std::optional<CUmemoryPool> pool_;            // null where none can be made
  std::size_t held_bytes_ = 0;                  // by the pool, at the last look
  std::map<const void*, std::size_t> granted_;  // each stream's largest loan since the pool shrank
  std::vector<Block> blocks_;
  std::size_t kept_bytes_ = 0;
};

}  // namespace gemmsweep::preload
