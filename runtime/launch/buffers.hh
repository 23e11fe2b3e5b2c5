// Owns a call's arrays and lists, and ends those that nothing can reach any more.
#pragma once

#include "launch/list_buffer.hh"

#include <list>

namespace Bacon::inline BACON_ABI::detail {

class Buffers {
  public:
    explicit Buffers(CallContext& context) : context(context) {}
    /// Waits first, for whatever may still use them.
    ~Buffers() { context.close(); }
    Buffers(const Buffers&) = delete;
    Buffers& operator=(const Buffers&) = delete;

    template <class... Arguments>
    ArrayBuffer& add_array(const char* name, const Arguments&... arguments) {
        if (vacant.empty()) vacant.emplace_back();
        ArrayBuffer& array = vacant.front().emplace(context, name, arguments...);
        arrays.splice(arrays.end(), vacant, vacant.begin());
        return array;
    }
    ListBuffer& add_list(const char* name, Site site, std::size_t element_bytes) {
        return lists.emplace_back(*this, context, name, site, element_bytes);
    }

    /// Requires: no launch is under way, or about to be.
    void end_unreachable();
    [[nodiscard]] bool has_untouched_array() const;

    std::list<std::optional<ArrayBuffer>> arrays; ///< All are there.
    std::list<ListBuffer> lists;

  private:
    CallContext& context;
    std::list<std::optional<ArrayBuffer>> vacant;
};

} // namespace Bacon::inline BACON_ABI::detail
