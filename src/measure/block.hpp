// A few neighbouring jobs that are in memory together and take turns, so that each is visited at
// separate times and the backends of one problem meet the same conditions.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "measure/trial.hpp"

namespace gemmsweep::measure {

class Block {
 public:
  explicit Block(Rig& rig) : rig_(rig) {}

  // Sets the job up. False where it must wait for the next block; an empty block takes any job.
  bool add(const Job& job);
  // Visits the trials in passes until each is finished, or the run has to stop.
  void run();

  // In the order of their jobs.
  [[nodiscard]] std::vector<Record> finished_records() const;
  // Why the device can no longer be used; empty while it can.
  [[nodiscard]] const std::string& fault() const { return fault_; }

 private:
  [[nodiscard]] bool has_room_for(const Problem& problem) const;
  [[nodiscard]] bool must_stop() const;
  Places& places_for(const Problem& problem);
  void set_up(Trial& trial, const Job& job);
  template <class Step>
  void attempt(Trial& trial, Step step);

  Rig& rig_;
  std::deque<Places> residents_;
  std::deque<Trial> trials_;
  std::string fault_;
  bool stopped_ = false;
};

}  // namespace gemmsweep::measure
