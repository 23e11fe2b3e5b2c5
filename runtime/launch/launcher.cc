#include "launch/launcher.hh"

#include "device/limits.hh"

#include <Bacon/Kernel.hh>
#include <Bacon/Timer.hh>

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// Adds the time of `action` to `seconds`, if anyone will see that: a clock takes a tenth of a
/// small call to read.
template <class Action>
void count_time(double& seconds, Action action) {
    if (!Kernel::show_timing) return action();
    const Timer timer;
    action();
    seconds += timer.time();
}

} // namespace

void Launcher::use(const KernelInfo& launch) {
    // The CPU's own programs have nothing to save.
    if (has_launched && program.use_count() > 0 &&
        std::ranges::count(earlier_programs, program) == 0)
        earlier_programs.push_back(program);
    version = &launch;
    recipe.lanes = 0;
    recipe.constants.clear();
    private_bytes = 0;
    program = nullptr;
    has_launched = false;
}

DeviceTraits Launcher::traits() {
    const Device& device = context.device();
    if (recipe.lanes == 0) recipe.lanes = device.choose_lanes(*version);
    return {recipe.lanes,      device.compute_units, device.is_cpu, 1, context.finishes_on_device(),
            device.steals_work};
}

void Launcher::set_lanes(int lanes) {
    context.require_lanes(*version, lanes);
    recipe.lanes = lanes;
}

void Launcher::specialise(std::int64_t value) {
    recipe.constants.push_back(value);
    program = nullptr;
}

void Launcher::reserve(std::int64_t private_bytes, std::int64_t local_bytes) {
    const Device& device = context.device();
    require_within(info, device, "a work-item has", private_bytes, "bytes of private arrays",
                   device.private_bytes);
    require_within(info, device, "a group has", local_bytes, "bytes of local arrays",
                   device.local_bytes);
    this->private_bytes = private_bytes;
}

void Launcher::launch(Shape shape, std::span<const Argument> arguments) {
    prepare(shape, arguments);
    run({.global = shape.global, .local = shape.local, .work = shape.work}, arguments, nullptr);
}

void Launcher::run(const Launch& launch, std::span<const Argument> arguments,
                   const Checkpoint* before) {
    if (std::ranges::none_of(arguments, list_in))
        enqueue(launch, arguments);
    else if (before)
        run_until_lists_fit(launch, arguments, *before);
    else
        run_until_lists_fit(launch, arguments,
                            Checkpoint(arguments, Checkpoint::Of::arrays_read_and_written));
    if (!version->prints) return;
    context.wait();
    context.print_buffer().print(version->formats);
}

void Launcher::finish() {
    context.finish();
    count_time(building, [&] {
        for (const std::shared_ptr<Program>& helper : context.helpers) helper->note_finished();
        for (const std::shared_ptr<Program>& earlier : earlier_programs) earlier->note_finished();
        if (has_launched && program) program->note_finished();
    });
}

void Launcher::prepare(Shape& shape, std::span<const Argument> arguments, int sharers) {
    (void)traits();
    const Device& device = context.device();
    if (shape.fixed_group) require_group(*version, device, shape, private_bytes);
    for (const Argument& argument : arguments)
        if (ListBuffer* list = list_in(argument)) list->settle();
    require_room(arguments, sharers);
    if (!program) count_time(building, [&] { program = device.program(*version, recipe); });
    if (!shape.fixed_group && volume(shape.local) > 1)
        shape.local = shrink_group(device, shape.local, program->max_group_size(), private_bytes);
}

void Launcher::require_room(std::span<const Argument> arguments, int sharers) const {
    const Device& device = context.device();
    std::uint64_t array_bytes = 0;
    std::uint64_t argument_bytes =
        sizeof(BufferHandle) + (recipe.takes_share ? sizeof(RankShare) : 0);
    if (version->prints) argument_bytes += sizeof(BufferHandle);
    if (version->is_step) argument_bytes += sizeof(BufferHandle);
    for (const Argument& argument : arguments) {
        argument_bytes += argument.buffer ? sizeof(BufferHandle) : argument.scalar.bytes;
        if (list_in(argument)) argument_bytes += sizeof(std::int32_t) + sizeof(BufferHandle);
        if (const ArrayBuffer* array = array_in(argument)) {
            array->require_fit(device, array->bytes() / sharers);
            array_bytes += array->bytes() / sharers;
        }
    }
    require_within(info, device, "the arrays need", array_bytes, "bytes", device.global_bytes);
    // A GPU's driver would refuse the program, with a log that blames us.
    if (!device.is_cpu)
        require_within(info, device, "the arguments take", argument_bytes, "bytes",
                       device.max_argument_bytes);
}

void Launcher::enqueue(const Launch& launch, std::span<const Argument> arguments) {
    values.clear();
    values.reserve(arguments.size() + 3);
    if (version->prints) values.emplace_back(context.print_buffer().emptied());
    for (const Argument& argument : arguments) {
        if (!argument.buffer)
            values.push_back(argument.scalar);
        else if (ArrayBuffer* array = array_in(argument))
            values.emplace_back(array->on_device(argument.access));
        else
            list_in(argument)->add_arguments(values);
    }
    context.queue().launch(*version, *program, recipe, launch, values);
    if (version->prints) context.print_buffer().request_length();
    has_launched = true;
    context.has_unchecked_steps = false;
}

void Launcher::run_until_lists_fit(const Launch& launch, std::span<const Argument> arguments,
                                   const Checkpoint& before) {
    const std::vector<ListBuffer*> lists = lists_in(arguments);
    for (int i = 0; ListBuffer * list : lists) list->expect(program->list_hint(i++));
    for (;;) {
        enqueue(launch, arguments);
        for (ListBuffer* list : lists) list->request_count();
        context.wait();
        if (context.fault()) return;
        bool has_grown = false;
        for (ListBuffer* list : lists) has_grown |= list->grow_if_overflowed();
        if (!has_grown) break;
        before.restore();
    }
    for (int i = 0; ListBuffer * list : lists) {
        list->keep_pushed();
        program->set_list_hint(i++, list->extent(0));
    }
}

} // namespace Bacon::inline BACON_ABI::detail
