// Runs one call's launches on this process's device.
#pragma once

#include "core/list_buffer.hh"
#include "core/program.hh"

namespace Bacon::inline BACON_ABI::detail {

class Launcher {
  public:
    explicit Launcher(Stream& stream) : stream(stream), info(stream.info) {}

    [[nodiscard]] DeviceTraits traits();
    void specialise(std::int64_t value);
    void reserve(std::int64_t private_bytes, std::int64_t local_bytes);
    void launch(Shape shape, std::span<const Argument> arguments);
    /// Waits for the launches, and saves the program if it is new.
    void finish();

    [[nodiscard]] double build_seconds() const { return building; }

  private:
    void prepare(Shape& shape, std::span<const Argument> arguments);
    void require_room(std::span<const Argument> arguments) const;
    void enqueue(const Shape& shape, std::span<const Argument> arguments);
    void run_until_lists_fit(const Shape& shape, std::span<const Argument> arguments,
                             const std::vector<ListBuffer*>& lists);

    Stream& stream;
    const KernelInfo& info;
    int lanes = 0; ///< Zero until the variant is chosen.
    int constants = 0;
    std::string definitions;
    std::uint64_t private_bytes = 0;
    std::shared_ptr<Program> program;
    bool has_launched = false;
    double building = 0;
};

} // namespace Bacon::inline BACON_ABI::detail
