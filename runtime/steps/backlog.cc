#include "steps/backlog.hh"

#include "cpu/crew.hh"
#include "cpu/device.hh"
#include "steps/strips.hh"

#include <list>
#include <map>
#include <ranges>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::size_t most_stages = 64;

bool can_run_in_parts(const KernelInfo& info, std::span<const Argument> arguments,
                      const Grid& grid) {
    return grid.chosen().work == Tiling::block && grid.launches() == 1 && !info.prints &&
           std::ranges::none_of(arguments, list_in);
}

/// Whether nothing could tell when it runs.
bool can_wait(std::span<const Argument> arguments, const Grid& grid, const Reach& reach) {
    const auto is_new_or_read = [&](const Argument& argument) {
        return argument.access == Access::read ||
               (array_in(argument)->is_untouched() &&
                std::ranges::count(reach.all_fills, argument.buffer, &Reach::Fill::array) > 0);
    };
    return !reach.all_fills.empty() && std::ranges::all_of(arguments, is_new_or_read) &&
           reach.cannot_fault(grid.range());
}

bool depends_on_backlog(const Argument& argument) {
    const ArrayBuffer* array = array_in(argument);
    return array && array->must_wait_for(argument.access);
}

void for_each_array(const Stage& stage, const auto& visit) {
    for (const Argument& argument : stage.arguments)
        if (ArrayBuffer* array = array_in(argument)) visit(*array, argument.access);
}

/// Each stage that has waited joins the chain that has all of its readers, if that pays.
std::list<Chain> form_chains(const std::vector<Stage>& stages, bool last_has_waited, int strips) {
    std::list<Chain> chains; // In the order of their last stages.
    for (const Stage& stage : std::views::reverse(stages)) {
        bool is_seen = &stage == &stages.back() && !last_has_waited;
        std::vector<Chain*> readers;
        for_each_array(stage, [&](const ArrayBuffer& array, Access access) {
            if (access == Access::read) return;
            is_seen |= array.handles > 0;
            for (Chain& chain : chains)
                if (chain.takes(array) && std::ranges::count(readers, &chain) == 0)
                    readers.push_back(&chain);
        });
        if (!is_seen && (readers.empty() || (readers.size() == 1 && readers.front()->add(stage))))
            continue;
        chains.emplace_front(stage, strips);
    }
    return chains;
}

} // namespace

bool StageRunner::is_on_processor() { return &context.device() == &cpu_device(); }

int StageRunner::strips() { return strips_for(thread_count()); }

bool StageRunner::run_chain(const Chain& chain) { return run_in_strips(context, chain); }

void StageRunner::run_stage(Launcher& launcher, const Stage& stage) {
    launcher.launch(stage.shape, stage.arguments);
}

void Backlog::run_whole(const Stage& stage) {
    Launcher launcher(context);
    launcher.use(*stage.info);
    for (const std::int64_t constant : stage.recipe.constants) launcher.specialise(constant);
    runner->run_stage(launcher, stage);
}

bool Backlog::take(Launcher& launcher, const Shape& shape, std::span<const Argument> arguments,
                   const Grid* grid, const Reach& reach,
                   const std::optional<Footprints>& footprints) {
    if (!reach.open() || !runner->is_on_processor()) return false;
    const bool has_parts = grid && can_run_in_parts(launcher.current(), arguments, *grid);
    const bool waits = has_parts && can_wait(arguments, *grid, reach);
    if (!waits && std::ranges::none_of(arguments, depends_on_backlog)) return false;

    static_cast<void>(launcher.traits());
    Stage& stage = stages.emplace_back(Stage{&launcher.current(),
                                             launcher.current_recipe(),
                                             shape,
                                             std::vector(arguments.begin(), arguments.end()),
                                             {},
                                             has_parts,
                                             reach,
                                             footprints});
    if (grid) stage.grid.emplace(*grid);
    stage.reach.keep_only_reads();
    for_each_array(stage, [&](ArrayBuffer& array, Access access) {
        ++array.waiting_users;
        array.is_awaited |= waits && access != Access::read;
    });
    last_has_waited = waits;
    if (!waits || stages.size() == most_stages) run();
    return true;
}

void Backlog::rename(const Buffer& array, Buffer& as) {
    for (Stage& stage : stages) {
        for (Argument& argument : stage.arguments)
            if (argument.buffer == &array) argument.buffer = &as;
        stage.reach.rename(array, as);
        if (stage.footprints) stage.footprints->accesses.rename(array, as);
    }
}

void Backlog::run() {
    const std::vector<Stage> due = std::exchange(stages, {});
    std::list<Chain> chains = form_chains(due, last_has_waited, runner->strips());
    // From here on, the arrays are used as any others are.
    std::map<ArrayBuffer*, const Chain*> last_users;
    for (const Stage& stage : due) {
        for_each_array(stage, [&](ArrayBuffer& array, Access) {
            if (array.handles == 0) last_users[&array] = nullptr;
            array.is_awaited = false;
            array.waiting_users = 0;
        });
    }
    for (const Chain& chain : chains)
        for (auto& [array, last] : last_users)
            if (chain.takes(*array)) last = &chain;

    for (Chain& chain : chains) {
        if (!runner->run_chain(chain)) {
            for (const Chain::Link& link : std::views::reverse(chain.links)) run_whole(*link.stage);
        }
        // The last may be only the first phase of a launch.
        for (const auto& [array, last] : last_users)
            if (last == &chain && &chain != &chains.back()) array->discard();
    }
}

} // namespace Bacon::inline BACON_ABI::detail
