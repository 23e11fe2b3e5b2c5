#include "array/extents.hh"
#include "cpu/crew.hh"
#include "device/errors.hh"

#include <Bacon/detail/Host.hh>

#include <cstdarg>
#include <cstdio>

namespace Bacon::inline BACON_ABI::detail::host {

namespace {

class Pieces final : public Job {
  public:
    using Run = void(const void*, std::int64_t);

    Pieces(Run* one, const void* context) : one(one), context(context) {}

    void run(std::uint64_t first, std::uint64_t end, int /*seat*/) const noexcept override {
        for (std::uint64_t piece = first; piece < end; ++piece)
            one(context, static_cast<std::int64_t>(piece));
    }

  private:
    Run* one;
    const void* context;
};

} // namespace

void share(std::int64_t pieces, Pieces::Run* run, const void* context) {
    const Pieces job(run, context);
    if (pieces == 1) return job.run(0, 1, 0);
    share_all(job, pieces);
}

void print(const char* format, ...) {
    std::va_list arguments;
    va_start(arguments, format);
    std::vprintf(format, arguments);
    va_end(arguments);
}

Variable::Variable(Call& call, const KernelInfo& info, const char* name, Site site,
                   std::size_t element_bytes, std::initializer_list<std::int64_t> extents) {
    const Extents asked(extents, element_bytes);
    const auto error = [&](const std::string& cause) {
        call.check_steps();
        return kernel_error(info, name + asked.text() + " " + cause, site);
    };
    if (const char* flaw = asked.flaw()) throw error(flaw);
    try {
        bytes = new char[asked.bytes()]();
    } catch (const std::exception&) {
        throw error(asked.need() + ", more than can be allocated");
    }
}

} // namespace Bacon::inline BACON_ABI::detail::host
