#include "frontend/cxx_names.hh"

#include <algorithm>
#include <cctype>
#include <string>

namespace bacon::frontend {
namespace {

constexpr std::string_view keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t"
    " char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq ";

constexpr std::string_view macros =
    " BIG_ENDIAN BUFSIZ BYTE_ORDER EDOM EOF ERANGE EXIT_FAILURE EXIT_SUCCESS HUGE_VAL INFINITY"
    " INT_MAX INT_MIN LITTLE_ENDIAN MAXFLOAT NAN NULL RAND_MAX SEEK_CUR SEEK_END SEEK_SET SIZE_MAX"
    " SNAN alloca assert errno linux offsetof unix ";

/// Also macros. These are the ones that a user might think of.
constexpr std::string_view error_numbers =
    " E2BIG EACCES EAGAIN EBADF EBUSY ECHILD EEXIST EFAULT EFBIG EILSEQ EINTR EINVAL EIO EISDIR "
    "ELOOP"
    " EMFILE ENFILE ENODATA ENODEV ENOENT ENOMEM ENOSPC ENOSYS ENOTDIR EOVERFLOW EPERM EPIPE ETIME"
    " ETIMEDOUT ";

/// Types that <Bacon.hh> brings into the global scope.
constexpr std::string_view global_types =
    " FILE blkcnt64_t blkcnt_t blksize_t caddr_t cl cl_char cl_double cl_float cl_int cl_long"
    " cl_short cl_uchar cl_uint cl_ulong cl_ushort clock_t clockid_t comparison_fn_t cpu_set_t"
    " daddr_t dev_t div_t double_t drand48_data error_t fd_mask fd_set float_t fpos64_t fpos_t"
    " fsblkcnt_t fsfilcnt_t fsid_t gid_t id_t ino64_t ino_t int16_t int32_t int64_t int8_t"
    " intmax_t intptr_t itimerspec key_t lconv ldiv_t lldiv_t locale_t loff_t max_align_t"
    " mbstate_t mode_t nlink_t off64_t off_t pid_t pthread_t ptrdiff_t quad_t random_data"
    " register_t sched_param sigset_t size_t ssize_t suseconds_t time_t timer_t timespec timeval"
    " timex tm u_char u_int u_long u_quad_t u_short uid_t uint uint16_t uint32_t uint64_t uint8_t"
    " uintmax_t uintptr_t ulong useconds_t ushort va_list wctrans_t wctype_t wint_t ";

bool is_among(std::string_view words, std::string_view name) {
    return words.find(" " + std::string(name) + " ") != std::string_view::npos;
}

bool is_identifier(std::string_view name) {
    // Bytes above ASCII are parts of letters that the lexer has accepted.
    const auto is_letter = [](unsigned char c) { return std::isalnum(c) || c == '_' || c > 127; };
    return !name.empty() && !std::isdigit(static_cast<unsigned char>(name.front())) &&
           std::ranges::all_of(name, is_letter);
}

} // namespace

bool cxx_can_carry(std::string_view name) {
    return is_identifier(name) && !is_among(keywords, name) && !is_among(macros, name) &&
           !is_among(error_numbers, name);
}

bool cxx_can_name_type(std::string_view name) {
    return cxx_can_carry(name) && name != "Bacon" && name != "std";
}

bool cxx_can_name_global_class(std::string_view name) {
    return cxx_can_name_type(name) && !is_among(global_types, name);
}

} // namespace bacon::frontend
