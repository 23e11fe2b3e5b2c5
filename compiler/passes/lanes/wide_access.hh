#pragma once

#include "analysis/tables.hh"
#include "ir/rewriter.hh"
#include "passes/lanes/passes.hh"

namespace bacon::passes {

/// The half of `widen` that deals with memory. Its arithmetic mixes scalars and vectors freely.
///
/// A widened access with a scalar address is contiguous. One with a vector as its only index is a
/// gather or a scatter. A variable holds all lanes: interleaved scalar by scalar, or one after
/// another if its bytes may be accessed as scalars of several sizes.
class WideAccess : public ir::Rewriter {
  public:
    WideAccess(ir::Symbols& symbols, ir::Region body, const Layout& layout);

    ir::Value emit(ir::Op op, ir::Type result) override;

  protected:
    [[nodiscard]] ir::Value wide(ir::Value value);
    [[nodiscard]] ir::Value lane_numbers();
    [[nodiscard]] ir::Value any_lane(ir::Value lanes);
    /// Replaces `old` and remembers it, since the analysis knows only the old values.
    void widened(ir::Value old, ir::Value vector);

    void widen_variable(const ir::Op& declaration);
    [[nodiscard]] bool is_widened(ir::MemoryId memory) const { return variables.contains(memory); }

    void access_array(const ir::Op& op);
    void access_variable(const ir::Op& op);
    void access_packet(const ir::Op& op);
    /// From a `per_lane` region, for a variable that is declared outside it.
    void access_one_lane(const ir::Op& op, ir::Value lane);

    const Layout& layout;
    const ir::Region before; ///< The body as it was.
    const analysis::Strides strides;
    bool is_one_lane = false; ///< In a `per_lane` region, where vectors are the user's own.

  private:
    [[nodiscard]] bool is_wide(const ir::Address& address) const;
    [[nodiscard]] ir::Address as_it_was(ir::Address address) const;
    [[nodiscard]] std::optional<ir::Address> at_lane(ir::Address old, int lane);
    [[nodiscard]] ir::Value can_run_dense(const ir::Op& op, const ir::Address& first,
                                          const ir::Address& last, std::int64_t stride);
    [[nodiscard]] ir::Value load_dense(const ir::Op& op, ir::Address first, ir::Type type,
                                       int step);
    [[nodiscard]] ir::Value load_from_words(const ir::Op& op, const ir::Address& first, int field);
    void store_fields(const ir::Op& op);
    void access_backwards(const ir::Op& op, const ir::Address& lowest, int step);
    /// Says whether the load is from a small table or a window, and so was made.
    [[nodiscard]] bool pick_from_registers(const ir::Op& op);
    [[nodiscard]] ir::Value pick_entries(const ir::Address& start, int bytes, ir::Value entries,
                                         ir::Scalar entry);
    void look_up(const ir::Op& op, int bytes);
    void load_from_window(const ir::Op& op, analysis::Window window);
    void load_nearby(const ir::Op& op);
    void store_nearby(const ir::Op& op);
    [[nodiscard]] bool is_evenly_spaced(const ir::Address& old);
    [[nodiscard]] std::vector<ir::Address> each_lane(const ir::Op& op);
    void access_spaced(const ir::Op& op);
    [[nodiscard]] ir::Value load_for(const ir::Op& op, const ir::Address& place, ir::Type loaded);
    /// Says whether the scalars of one lane lie right beside the next lane's, and so were loaded.
    [[nodiscard]] bool load_fields(const ir::Op& op);
    void load_quad(const ir::Op& op);
    void store_quad(const ir::Op& op);
    [[nodiscard]] ir::Address as_gather(ir::Address address);
    ir::Values lane_by_lane(const ir::Op& op, ir::Address gather);
    ir::Values perform(const ir::Op& op, const ir::Address& address, ir::Value mask);
    [[nodiscard]] ir::Type in_memory(const ir::Op& op) const;
    void blend_into(const ir::Address& all, const ir::Op& masked_store);
    void deliver(const ir::Op& op, const ir::Values& loaded);

    [[nodiscard]] ir::Value place_in_variable(ir::MemoryId variable, ir::Value offset,
                                              ir::Value lane, int scalar_bytes);

    ir::Substitution originals;
    std::map<ir::MemoryId, ir::Value> variables; ///< With a lane's bytes, unless interleaved.
};

} // namespace bacon::passes
