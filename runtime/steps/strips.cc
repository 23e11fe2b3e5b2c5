#include "steps/strips.hh"

#include "cpu/crew.hh"
#include "cpu/device.hh"
#include "cpu/queue.hh"
#include "steps/strip_layout.hh"

#include <atomic>

namespace Bacon::inline BACON_ABI::detail {
namespace {

class Strips final : public Job {
  public:
    Strips(const Chain& chain, StripLayout& layout) : chain(chain), layout(layout) {}

    void run_all(CallContext& context, const std::function<void()>& meanwhile) try {
        std::vector<LinkPlan>& plans = layout.plans;
        std::size_t scratch_bytes = 0;
        for (std::size_t link = 0; link < plans.size(); ++link)
            scratch_bytes =
                std::max(scratch_bytes, prepare(context, *chain.links[link].stage, plans[link]));
        const int threads =
            static_cast<int>(std::min<std::int64_t>(thread_count(), layout.items()));
        const std::size_t bytes_of_a_seat = layout.bytes + scratch_bytes;
        const LineMemory memory(threads * bytes_of_a_seat, layout.margin);
        for (int seat = 0; seat < threads; ++seat) {
            char* own = memory.start() + seat * bytes_of_a_seat;
            runners.emplace_back(chain, plans, own, own + layout.bytes);
        }
        runners.front().after_each_piece = meanwhile;
        if (threads == 1)
            run(0, layout.items(), 0);
        else
            share(*this, 0, layout.items(), threads);
        if (lacks_memory) throw std::bad_alloc();
    } catch (const std::bad_alloc&) {
        throw kernel_error(context.info,
                           "the line buffers between its steps do not fit: out of memory");
    }

    void run(std::uint64_t first, std::uint64_t end, int seat) const noexcept override try {
        for (std::uint64_t item = first; item < end; ++item)
            layout.run_item(runners[seat], static_cast<std::int64_t>(item));
    } catch (const std::bad_alloc&) {
        lacks_memory = true;
    }

  private:
    /// Gives the bytes of scratch memory that the stage needs.
    [[nodiscard]] std::size_t prepare(CallContext& context, const Stage& stage,
                                      LinkPlan& plan) const {
        for (const Argument& argument : stage.arguments) {
            ArrayBuffer* array = array_in(argument);
            const auto passage = std::ranges::find(chain.passages, array, &Chain::Passage::array);
            const bool is_whole = passage == chain.passages.end();
            plan.passages.push_back(is_whole ? -1
                                             : static_cast<int>(passage - chain.passages.begin()));
            plan.arguments.push_back(array && is_whole
                                         ? DeviceArgument(array->on_device(argument.access))
                                         : argument.scalar);
        }
        plan.enter = machine_code_for(*stage.info, stage.recipe.lanes)->enter;
        plan.item.fault = &static_cast<CpuQueue&>(context.queue()).record;
        plan.item.constants = stage.recipe.constants.data();
        return plan.enter(&plan.item);
    }

    const Chain& chain;
    StripLayout& layout;
    mutable std::vector<StripRunner> runners;
    mutable std::atomic<bool> lacks_memory = false;
};

} // namespace

bool run_in_strips(CallContext& context, const Chain& chain) {
    if (chain.links.size() == 1) return false;
    const Chain::Link& last = chain.links.front();
    StripLayout layout(chain,
                       {0, last.extent.length(last.axis), 0, last.stage->grid->blocks(last.axis)});
    if (!layout.pays()) return false;
    Strips(chain, layout).run_all(context, {});
    return true;
}

bool strips_pay(const Chain& chain, const Span& span) { return StripLayout(chain, span).pays(); }

void run_in_strips(CallContext& context, const Chain& chain, const Span& span,
                   const std::function<void()>& meanwhile) {
    StripLayout layout(chain, span);
    Strips(chain, layout).run_all(context, meanwhile);
}

} // namespace Bacon::inline BACON_ABI::detail
