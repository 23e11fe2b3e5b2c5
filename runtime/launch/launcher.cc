#include "launch/launcher.hh"

#include "device/limits.hh"
#include "opencl/refusal.hh"

#include <Bacon/Timer.hh>

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

ArrayBuffer* array_in(const Argument& argument) {
    return dynamic_cast<ArrayBuffer*>(argument.buffer);
}
ListBuffer* list_in(const Argument& argument) { return dynamic_cast<ListBuffer*>(argument.buffer); }

} // namespace

DeviceTraits Launcher::traits() {
    require_not_exiting();
    const Device& device = the_device();
    if (recipe.lanes == 0) recipe.lanes = choose_lanes(info, device);
    return {recipe.lanes, device.compute_units, device.is_cpu};
}

void Launcher::specialise(std::int64_t value) {
    // The most negative value has no literal.
    const std::string text = value == INT64_MIN ? "LONG_MIN" : std::to_string(value);
    recipe.options += " -DBACON_CONSTANT_" + std::to_string(constants++) + '=' + text;
    program = nullptr;
}

void Launcher::reserve(std::int64_t private_bytes, std::int64_t local_bytes) {
    const Device& device = the_device();
    require_within(info, device, "a work-item has", private_bytes, "bytes of private arrays",
                   device.private_bytes);
    require_within(info, device, "a group has", local_bytes, "bytes of local arrays",
                   device.local_bytes);
    this->private_bytes = private_bytes;
}

void Launcher::launch(Shape shape, std::span<const Argument> arguments) {
    prepare(shape, arguments);
    run({shape.global, shape.local}, arguments, nullptr);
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
    if (!info.prints) return;
    stream.wait();
    stream.print_buffer().print();
}

void Launcher::finish() {
    stream.wait();
    if (!has_launched || !program) return;
    const Timer timer;
    program->note_finished();
    building += timer.time();
}

void Launcher::prepare(Shape& shape, std::span<const Argument> arguments) {
    (void)traits();
    const Device& device = the_device();
    if (shape.fixed_group) require_group(info, device, shape, private_bytes);
    require_room(arguments);
    if (!program) {
        const Timer timer;
        program = Program::find(info, device, recipe);
        building += timer.time();
    }
    if (!shape.fixed_group)
        shape.local = shrink_group(device, shape.local, program->max_group_size(), private_bytes);
}

void Launcher::require_room(std::span<const Argument> arguments) const {
    const Device& device = the_device();
    std::uint64_t array_bytes = 0;
    std::uint64_t argument_bytes = sizeof(cl_mem) + (recipe.takes_share ? sizeof(RankShare) : 0);
    if (info.prints) argument_bytes += sizeof(cl_mem);
    for (const Argument& argument : arguments) {
        argument_bytes += argument.buffer ? sizeof(cl_mem) : argument.bytes;
        if (list_in(argument)) argument_bytes += sizeof(cl_int) + sizeof(cl_mem);
        if (const ArrayBuffer* array = array_in(argument)) {
            array->require_fit(device);
            array_bytes += array->bytes();
        }
    }
    // A CPU driver states less memory than the host has, and holds no arrays itself.
    require_within(info, device, "the arrays need", array_bytes, "bytes",
                   device.shares_memory ? physical_memory_bytes() : device.global_bytes);
    // A GPU's driver would refuse the program, with a log that blames us.
    if (!device.is_cpu)
        require_within(info, device, "the arguments take", argument_bytes, "bytes",
                       device.max_argument_bytes);
}

void Launcher::enqueue(const Launch& launch, std::span<const Argument> arguments) {
    const Device& device = stream.begin();
    std::vector<DeviceArgument> values;
    values.reserve(arguments.size() + 3);
    if (launch.share) values.emplace_back(&*launch.share, sizeof(RankShare));
    values.emplace_back(stream.fault_buffer());
    if (info.prints) values.emplace_back(stream.print_buffer().emptied());
    for (const Argument& argument : arguments) {
        if (!argument.buffer)
            values.emplace_back(argument.scalar, argument.bytes);
        else if (ArrayBuffer* array = array_in(argument))
            values.emplace_back(array->on_device(argument.access));
        else
            list_in(argument)->add_arguments(values);
    }
    cl_event event = nullptr;
    const cl_int status = program->enqueue(device, launch, values, event);
    // Some drivers run more than they promise to, so these limits are named only afterwards.
    if (status != CL_SUCCESS) {
        require_within(info, device, "@group has", volume(launch.local), "instances",
                       program->max_group_size());
        require_tables_fit(info, device);
    }
    check(status);
    stream.watch(OwnedEvent(event));
    if (info.prints) stream.print_buffer().request_length();
    has_launched = true;
}

void Launcher::run_until_lists_fit(const Launch& launch, std::span<const Argument> arguments,
                                   const Checkpoint& before) {
    const std::vector<ListBuffer*> lists = lists_in(arguments);
    for (int i = 0; ListBuffer * list : lists) list->expect(program->list_hint(i++));
    for (;;) {
        enqueue(launch, arguments);
        for (ListBuffer* list : lists) list->request_count();
        stream.wait();
        if (stream.fault().site != 0) return;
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
