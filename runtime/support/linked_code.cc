#include "support/linked_code.hh"

#include "support/digest.hh"
#include "support/records.hh"

#include <Bacon/Error.hh>

namespace Bacon::inline BACON_ABI::detail {
namespace {

std::string seal_of(std::string_view contents) {
    return digest({"Bacon plugin", std::to_string(BACON_ABI_VERSION), contents});
}

} // namespace

std::string LinkedCode::to_bytes() const {
    RecordWriter records;
    records.add_text(library);
    records.add_text(architecture);
    records.add_text(code);
    records.add_text(variables);
    records.add_number(frames);
    records.add_number(root);
    for (const auto& [place, symbol] : pointers) {
        records.add_number(place);
        records.add_text(symbol);
    }
    return seal_of(records.bytes) + records.bytes;
}

LinkedCode LinkedCode::from_bytes(std::string_view bytes) {
    if (bytes.size() < digest_length || !bytes.starts_with(seal_of(bytes.substr(digest_length))))
        throw Error("the compiled kernels are damaged, or another version of bacon made them");
    RecordReader records(bytes.substr(digest_length));
    LinkedCode linked{records.text(),
                      records.text(),
                      records.text(),
                      records.text(),
                      records.number(),
                      records.number(),
                      {}};
    while (records.has_more()) linked.pointers.push_back({records.number(), records.text()});
    return linked;
}

} // namespace Bacon::inline BACON_ABI::detail
