#include <Bacon/Error.hh>

namespace Bacon::inline BACON_ABI {

Error detail::located(Error error, std::string where) {
    error.place = std::move(where);
    return error;
}

} // namespace Bacon::inline BACON_ABI
