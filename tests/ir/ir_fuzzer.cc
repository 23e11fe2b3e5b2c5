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
    const std::string text = to_text(kernel);
    const Kernel again = from_text(text);
    if (to_text(again) != text || find_flaw(again).has_value() != find_flaw(kernel).has_value())
        std::abort();
    return 0;
}
