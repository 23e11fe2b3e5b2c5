#pragma once

#include <pthread.h>

#include <exception>
#include <functional>
#include <system_error>

namespace bacon {

/// Clang and the passes recurse as deep as the source nests. Only the pages that are used cost
/// memory.
inline constexpr std::size_t big_stack_bytes = 512U << 20;

/// Runs `work` with a stack that is deep enough for any source within the limits, and throws on
/// what it throws.
inline void run_on_big_stack(const std::function<void()>& work) {
    static thread_local bool on_big_stack = false;
    if (on_big_stack) return work();

    struct Job {
        const std::function<void()>& work;
        std::exception_ptr thrown;
    } job{work, nullptr};
    const auto start = [](void* untyped) -> void* {
        on_big_stack = true;
        Job& job = *static_cast<Job*>(untyped);
        try {
            job.work();
        } catch (...) {
            job.thrown = std::current_exception();
        }
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, big_stack_bytes);
    pthread_t thread;
    const int error = pthread_create(&thread, &attributes, start, &job);
    pthread_attr_destroy(&attributes);
    if (error != 0)
        throw std::system_error(error, std::generic_category(), "cannot reserve a stack");
    pthread_join(thread, nullptr);
    if (job.thrown) std::rethrow_exception(job.thrown);
}

} // namespace bacon
