// How an array reaches a device that works on buffers, and not on the host's addresses.
#pragma once

#include <Bacon/detail/Version.hh>

#include <cstddef>
#include <memory>

namespace Bacon::inline BACON_ABI::detail {

enum class Wait { no, yes };

/// Each command runs after all that was queued on its device before. Until it has, the host's
/// memory must stay as it is.
class DeviceBuffer {
  public:
    virtual ~DeviceBuffer() = default;

    virtual void zero() = 0;
    /// `host` is the start of the host's side, whatever the offset.
    virtual void upload(const char* host, std::size_t bytes) = 0;
    virtual void upload_now(const char* host, std::size_t offset, std::size_t bytes) = 0;
    virtual void download(char* host, std::size_t offset, std::size_t bytes, Wait wait) = 0;
};

/// A process has at most one, so a buffer need not say whose it is.
class DeviceMemory {
  public:
    /// Whether a buffer stands on the host's side, and so starts with its contents.
    [[nodiscard]] virtual bool is_shared() const = 0;
    [[nodiscard]] virtual std::unique_ptr<DeviceBuffer> buffer_for(char* host,
                                                                   std::size_t bytes) const = 0;

  protected:
    ~DeviceMemory() = default;
};

} // namespace Bacon::inline BACON_ABI::detail
