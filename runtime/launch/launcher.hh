// Runs one call's launches on its device.
#pragma once

#include "launch/checkpoint.hh"
#include "launch/list_buffer.hh"

namespace Bacon::inline BACON_ABI::detail {

class Launcher {
  public:
    explicit Launcher(CallContext& context) : context(context), info(context.info) {}

    /// Begins one of the kernel's launches.
    void use(const KernelInfo& launch);
    [[nodiscard]] const KernelInfo& current() const { return *version; }
    [[nodiscard]] const Recipe& current_recipe() const { return recipe; }
    [[nodiscard]] DeviceTraits traits();
    void specialise(std::int64_t value);
    void reserve(std::int64_t private_bytes, std::int64_t local_bytes);
    void launch(Shape shape, std::span<const Argument> arguments);
    /// Waits for the launches, and saves the program if it is new.
    void finish();

    [[nodiscard]] double build_seconds() const { return building; }

    // A cluster takes a launch apart with these.
    void set_lanes(int lanes);
    void take_shares() { recipe.takes_share = true; }
    /// Checks the launch, builds its program, and fits its group to both. Each array is held
    /// by so many `sharers` between them.
    void prepare(Shape& shape, std::span<const Argument> arguments, int sharers = 1);
    void require_room(std::span<const Argument> arguments, int sharers = 1) const;
    /// Makes its own checkpoint if it needs one and is given none.
    void run(const Launch& launch, std::span<const Argument> arguments, const Checkpoint* before);

  private:
    void enqueue(const Launch& launch, std::span<const Argument> arguments);
    void run_until_lists_fit(const Launch& launch, std::span<const Argument> arguments,
                             const Checkpoint& before);

    CallContext& context;
    const KernelInfo& info;
    const KernelInfo* version = &info; ///< Whose code runs.
    Recipe recipe;                     ///< Has no lanes until the variant is chosen.
    std::uint64_t private_bytes = 0;
    std::shared_ptr<Program> program;
    std::vector<std::shared_ptr<Program>> earlier_programs;
    std::vector<DeviceArgument> values; ///< Kept for the next launch.
    bool has_launched = false;          ///< With `program`.
    double building = 0;
};

} // namespace Bacon::inline BACON_ABI::detail
