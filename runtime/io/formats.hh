// A reader and a writer for each format. They report by throwing a `Problem`.
#pragma once

#include <Bacon/detail/TypeInfo.hh>

#include <iosfwd>
#include <string>

namespace Bacon::inline BACON_ABI::detail {

// For arrays of scalars or vectors.
void read_npy(const TypeInfo& type, void* array, const std::string& path);
void write_npy(const TypeInfo& type, const void* array, std::ostream& out);
void read_text(const TypeInfo& type, void* array, const std::string& path);
void write_text(const TypeInfo& type, const void* array, std::ostream& out);
/// As `write_text`, but to six digits, for people to read.
void print_text(const TypeInfo& type, const void* array, std::ostream& out);

// For those, and for structs of them and of numbers.
void read_npz(const TypeInfo& type, void* object, const std::string& path);
void write_npz(const TypeInfo& type, const void* object, std::ostream& out);

// For those of one or two dimensions.
void read_table(const TypeInfo& type, void* array, const std::string& path);
void write_csv(const TypeInfo& type, const void* array, std::ostream& out);
void write_tsv(const TypeInfo& type, const void* array, std::ostream& out);

// For two-dimensional arrays of pixels.
void read_picture(const TypeInfo& type, void* array, const std::string& path);
void write_png(const TypeInfo& type, const void* array, std::ostream& out);
void write_jpeg(const TypeInfo& type, const void* array, std::ostream& out);
void write_ppm(const TypeInfo& type, const void* array, std::ostream& out);
void write_pgm(const TypeInfo& type, const void* array, std::ostream& out);
void write_hdr(const TypeInfo& type, const void* array, std::ostream& out);
void write_exr(const TypeInfo& type, const void* array, std::ostream& out);
void write_pfm(const TypeInfo& type, const void* array, std::ostream& out);

// For a mesh.
void read_obj(const TypeInfo& type, void* mesh, const std::string& path);
void write_obj(const TypeInfo& type, const void* mesh, std::ostream& out);
void read_ply(const TypeInfo& type, void* mesh, const std::string& path);
void read_stl(const TypeInfo& type, void* mesh, const std::string& path);

// For anything but a mesh or an asset.
void read_json(const TypeInfo& type, void* object, const std::string& path);
void write_json(const TypeInfo& type, const void* object, std::ostream& out);

/// Sets an enum from the name of one of its enumerators.
void parse_enumerator(std::string_view name, const TypeInfo& type, void* into);

} // namespace Bacon::inline BACON_ABI::detail
