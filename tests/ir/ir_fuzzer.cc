// A libFuzzer target for the IR's text form, and for the verifier on whatever that can say.
#include "ir/text.hh"
#include "ir/verify.hh"

#include <cstdlib>
#include <stdexcept>

using namespace bacon::ir;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    Kernel kernel;
    try {
        kernel = from_text({data, data + size});
    } catch (const std::runtime_error&) {
        return 0;
    }
    // What is accepted is printed and read back unchanged.
    const std::string text = to_text(kernel.symbols, kernel.host, kernel.name);
    const Kernel again = from_text(text);
    if (to_text(again.symbols, again.host, again.name) != text ||
        find_flaw(again.symbols, again.host).has_value() !=
            find_flaw(kernel.symbols, kernel.host).has_value())
        std::abort();
    return 0;
}
