// gemmsweep info: what is in this machine, and what is its peak?
#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/inventory.hpp"
#include "cli/output_options.hpp"
#include "core/machine.hpp"
#include "core/text.hpp"
#include "io/escape.hpp"
#include "io/json.hpp"

namespace gemmsweep::cli {
namespace {

enum class InfoFormat : std::uint8_t { table, json };

constexpr auto names_of(InfoFormat /*tag*/) {
  return std::to_array<Named<InfoFormat>>(
      {{InfoFormat::table, "table"}, {InfoFormat::json, "json"}});
}

constexpr std::string_view dense_note =
    "Peaks are dense. Datasheets often print the sparse figure, which is double.";

std::string fact_lines(const Facts& facts) {
  std::string text;
  for (const auto& [name, value] : facts) {
    text += fmt::format("{}: {}\n", io::printable(name), io::printable(value));
  }
  return text;
}

std::string device_text(const DeviceEntry& device) {
  const DeviceInfo& info = device.info;
  std::string text = fmt::format("\n{}: {}\n", info.selector, info.name);
  if (info.compute_capability.empty()) {
    text +=
        fmt::format("threads: {}, memory: {}\n", info.processors, format_bytes(info.memory_bytes));
  } else {
    text += fmt::format(
        "{}, PCI {}\ncompute capability {}, {} SMs at up to {:.0f} MHz, driver {}\n"
        "{} at {:.0f} GB/s, {} of L2\n",
        info.id, info.pci_bus_id, info.compute_capability, info.processors, info.clock_mhz,
        info.driver.empty() ? "unknown" : info.driver, format_bytes(info.memory_bytes),
        info.bandwidth_gbs, format_bytes(info.cache_bytes));
  }
  if (device.surroundings) text += surroundings_text(*device.surroundings);
  for (const std::string& warning : device.warnings) text += fmt::format("warning: {}\n", warning);
  text += "\n" + io::format_table(device.backends, io::TableFormat::table);
  if (device.peaks.rows.empty()) {
    return text + "\nIts peak is not in the table: give --peak to get pct_peak.\n";
  }
  return text + fmt::format("\n{}\nPeak = SMs x FMAs per SM and clock x clock x 2 ({}).\n{}\n",
                            io::format_table(device.peaks, io::TableFormat::table),
                            device.peaks_source, dense_note);
}

std::string as_text(const Inventory& inventory) {
  std::string text =
      fmt::format("gemmsweep {} on {}\n{}{}", program_version(), host_name(),
                  fact_lines(inventory.libraries), fact_lines(inventory.environment));
  if (!inventory.unavailable.empty()) text += "\n" + fact_lines(inventory.unavailable);
  for (const DeviceEntry& device : inventory.devices) text += device_text(device);
  return text;
}

template <class Value>
io::Json or_null(const std::optional<Value>& value) {
  return value ? io::Json(*value) : io::Json();
}

io::Json surroundings_json(const Surroundings& around) {
  const auto known = [](auto value) { return value > 0 ? io::Json(value) : io::Json(); };
  const PcieLink& pcie = around.link.pcie;
  const topology::Rdma& rdma = around.rdma;
  return {{"host_link",
           {{"pcie_generation", known(pcie.generation)},
            {"pcie_width", known(pcie.width)},
            {"card_generation", known(pcie.card_generation)},
            {"card_width", known(pcie.card_width)},
            {"slot_generation", known(pcie.slot_generation)},
            {"nvlink", around.link.nvlink},
            {"degraded", !around.link.warnings.empty()},
            {"remark", around.link.remark}}},
          {"numa_node", or_null(around.link.numa_node)},
          {"gpudirect_rdma",
           {{"ready", rdma.missing.empty()},
            {"device_support", or_null(rdma.device_support)},
            {"peer_memory_module", rdma.peer_memory_module},
            {"dma_buf", rdma.dma_buf},
            {"adapters", io::json_of(adapter_table(rdma))},
            {"missing", rdma.missing}}}};
}

std::string as_json(const Inventory& inventory) {
  io::Json devices = io::Json::array();
  for (const DeviceEntry& device : inventory.devices) {
    io::Json& entry = devices.emplace_back(io::json_of(device.info));
    entry["warnings"] = device.warnings;
    entry["backends"] = io::json_of(device.backends);
    entry["peaks"] = io::json_of(device.peaks);
    entry["peaks_source"] = device.peaks_source;
    if (device.surroundings) entry.update(surroundings_json(*device.surroundings));
  }
  return io::dump_json({{"schema_version", 1},
                        {"version", program_version()},
                        {"host", host_name()},
                        {"libraries", inventory.libraries},
                        {"environment", inventory.environment},
                        {"unavailable", inventory.unavailable},
                        {"devices", devices},
                        {"note", dense_note}});
}

ExitCode info(const Invocation& invocation) {
  const InfoFormat format = output_format(invocation.arguments, InfoFormat::table);
  const io::Output output(output_path(invocation.arguments));
  const Inventory inventory = take_inventory(*invocation.platforms);
  output.write(format == InfoFormat::json ? as_json(inventory) : as_text(inventory));
  return inventory.broken ? ExitCode::failure : ExitCode::ok;
}

}  // namespace

Command info_command() {
  return {.name = "info",
          .summary = "List the devices, links, libraries, backends and peaks of this machine",
          .groups = {{"Output",
                      {output_option(), one_of(every<InfoFormat>,
                                               {"--format", "NAME", "table (default) or json"})}}},
          .examples = {"gemmsweep info", "gemmsweep info --format json"},
          .run = info};
}

}  // namespace gemmsweep::cli
