// CSV, TSV and the text format.
#include "files.hh"

#include <bit>
#include <cmath>
#include <random>

using namespace Bacon;
using Tables = Files;
using Table = Array2D<float>;
using namespace std::string_literals;

TEST_F(Tables, ReadsThemAsPeopleSaveThem) {
    const Table clean(2, 3, {1.5, 2000, -3, 4, 0.125, 6});
    for (const char* text : {
             "1.5,2000,-3\n4,0.125,6\n",
             "\uFEFF1.5,2000,-3\r\n4,0.125,6",
             "1.5,2000,-3\r4,0.125,6\r",
             "1,5;2000;-3\n4;0,125;6\n",
             "1,5\t2000\t-3\n4\t0,125\t6\n",
             "\"1,5\",2000,-3\n4,\"0,125\",6\n",
             "\"1.5\",\"2000\",\" -3\"\n\"4\",\"0.125\",\"6\"\n",
             "1.5, 2e3, -3,\n+4,\t.125,\t6.,\n",
             "x,y,z\n1.5,2000,-3\n\n,,\n  \n4,0.125,6\n\n",
             "2024 results, by site\n\nx;y;z\n1,5;2000;-3\n4;0,125;6\n",
             "Results,,\nx,y,z\n1.5,2000,-3\n4,0.125,6\n",
             "Exported,2024-05-01\n\"first\nname\",y,z\n1.5,2000,-3\n4,0.125,6\n",
             "x,y,z\n,m,\n1.5,2000,-3\n4,0.125,6\n",
             "sep=;\nx;y;z\n1.5;2000;-3\n4;0.125;6\n",
             "1.500;2000;-3\n4;0.125;6\n",
             "1.5 2000 -3\n  4  0.125  6\n",
             "\"1.5\" 2000  \"-3\"\n4 \"0.125\" 6\n",
             "\"1.5\" ,2000 ,-3\n4,0.125,6\n",
             "\"Big\" run of 2024\n1.5,2000,-3\n4,0.125,\"6\"\n",
             "x y z\n1.5D+00 2.0D+03 -3.0D+00\n4 1.25d-01 6\n",
             "1.5,2000,-3\n\"\"\n\"\",\"\",\"\"\n4,0.125,6\n",
             "# x y z\n1.5,2000,-3\n4,0.125,6\n",
         })
        EXPECT_EQ(load<Table>(file("t.CSV", text)), clean) << text;
}

TEST_F(Tables, NamesTheLineAndTheCause) {
    const std::pair<std::string, const char*> cases[] = {
        {"1,2\n3\n", "t.csv:2: has 1 column, but line 1 has 2"},
        {"x,y,z\n1,2\n", "t.csv:2: has 2 columns, but the header above has 3"},
        {"1,2\r\n\r\n3,four\r\n", "t.csv:3: column 2: 'four' is not a number"},
        {"1,two\n3,4\n", "t.csv:1: column 2: 'two' is not a number"},
        {"x,y\nn/a,2\n3,4\n", "t.csv:2: column 1: 'n/a' is not a number"},
        {"x\nlost\n3\n",
         "t.csv:2: column 1: 'lost' is not a number, and the table has a header already"},
        {"1 234\n56 789.5\n", "t.csv:1: the space in '1 234' may separate cells or thousands; put "
                              "commas between cells, or use no mark"},
        {"x\n1\n\"\"\n3\n", "t.csv:3: column 1: the cell is empty"},
        {"x\n\"\"\n3\n", "t.csv:2: column 1: the cell is empty"},
        {"x,y,z\n\n1,2,\n", "t.csv:3: column 3: the cell is empty"},
        {"1,2\n3,\n", "t.csv:2: column 2: the cell is empty"},
        {"1,\n3,4\n", "t.csv:1: column 2: the cell is empty"},
        {"Land,2020,2021\n1,2,3\n", "t.csv:1: column 1: 'Land' is not a number"},
        {"1，2\n3,4\n",
         "t.csv:1: column 1: '1，2' is not a number; it has a character that is not ASCII"},
        {"1,2\n3,\"4\" kg\n", "t.csv:2: column 2: '\"4\" kg' is not a number"},
        {"1,,3\n", "t.csv:1: column 2: the cell is empty"},
        {"1,1e39\n", "t.csv:1: column 2: '1e39' does not fit in type float"},
        {"1,2\n3,\"4\n", "t.csv:2: a quote is never closed"},
        {"\"1,234\",5\n", "t.csv:1: the comma in '1,234' may mark decimals or thousands; use a "
                          "decimal point, or no mark"},
        {"1.234;5\n6;7,5\n", "t.csv:2: '7,5' has a comma but '1.234' on line 1 has a point; save "
                             "the numbers without thousands separators"},
        {"5;2.000\n-1.500;7\n", "t.csv:1: the point in '2.000' may mark decimals or thousands; put "
                                "commas between the cells, or use no mark"},
        {"1.234,5;6\n",
         "t.csv:1: column 1: '1.234,5' is not a number; leave out any thousands separators"},
        {"1,\u22123\n",
         "t.csv:1: column 2: '\u22123' is not a number; it has a character that is not ASCII"},
        {"x,y\n", "t.csv: holds no row of numbers"},
        {"", "t.csv: the file is empty"},
        {"\xFF\xFE"
         "1\0,\0"s,
         "t.csv: not UTF-8 text: it holds a zero byte, as binary and UTF-16 files do"},
    };
    for (const auto& [text, message] : cases) EXPECT_EQ(refusal<Table>("t.csv", text), message);
}

TEST_F(Tables, IntegersNeverWrapOrRound) {
    EXPECT_EQ(load<Array<uchar>>(file("t.csv", "255,12.0,1e2,-0")),
              Array<uchar>({255, 12, 100, 0}));
    EXPECT_EQ(load<Array<cl_ulong>>(file("t.csv", "18446744073709551615")).get(0), ~0ULL);
    for (const std::string text : {"256", "-1", "1.5", "nan", "inf"})
        EXPECT_EQ(refusal<Array<uchar>>("t.csv", text),
                  "t.csv:1: column 1: '" + text + "' does not fit in type uchar");
    EXPECT_NE(refusal<Array<cl_long>>("t.csv", "9007199254740993.0"), "no error");
}

TEST_F(Tables, FloatsKeepTheirBits) {
    std::mt19937 random(1);
    Table floats(300, 1000); // More than one of the reader's blocks.
    for (float& number : floats) {
        number = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
        if (std::isnan(number)) number = std::copysign(random() % 2 ? INFINITY : NAN, number);
    }
    floats.set(0, -0.0F);
    for (const char* name : {"t.csv", "t.tsv", "t.txt", "t.npy"}) {
        const Table loaded = round_trip(floats, name);
        ASSERT_EQ(loaded.size(), floats.size());
        EXPECT_EQ(
            std::memcmp(static_cast<const void*>(loaded.ptr()), floats.ptr(), floats.byte_size()),
            0)
            << name;
    }
}

TEST_F(Tables, DoublesKeepTheirBits) {
    using Limits = std::numeric_limits<double>;
    const Array<double> doubles(
        {1.0 / 3, 0.1 + 0.2, Limits::max(), -Limits::min(), Limits::denorm_min()});
    for (const char* name : {"t.csv", "t.txt"}) EXPECT_EQ(round_trip(doubles, name), doubles);
    Array<double> streamed;
    std::ifstream saved("t.txt");
    streamed.read(&saved);
    EXPECT_EQ(streamed, doubles);
}

TEST_F(Tables, VectorsAreColumns) {
    const Array<float3> points({{1, 2, 3}, {4, 5, 6}});
    EXPECT_EQ(round_trip(points, "t.csv"), points);
    EXPECT_EQ(contents("t.csv"), "1,2,3\n4,5,6\n");
    EXPECT_EQ(refusal<Array<float4>>("t.csv", "1,2,3\n4,5,6\n"),
              "t.csv: holds 2 x 3 numbers, but Array<float4> takes n x 4");

    const Array2D<int2> pairs(1, 2, {{1, 2}, {3, 4}});
    EXPECT_EQ(round_trip(pairs, "t.tsv"), pairs);
    EXPECT_EQ(contents("t.tsv"), "1\t2\t3\t4\n");
}

TEST_F(Tables, AListIsOneRowOrOneColumn) {
    const Array<int> list({1, 2, 3});
    EXPECT_EQ(round_trip(list, "t.csv"), list);
    EXPECT_EQ(load<Array<int>>(file("t.csv", "1,2,3")), list);
    EXPECT_EQ(refusal<Array<int>>("t.csv", "1,2\n3,4\n"),
              "t.csv: holds 2 x 2 numbers, but Array<int> takes n");
}

TEST_F(Tables, EmptyArraysComeBack) {
    for (const char* name : {"t.csv", "t.npy", "t.txt", "t.json"}) {
        EXPECT_EQ(round_trip(Array<float3>(0), name).size(), 0U) << name;
        EXPECT_EQ(round_trip(Table(0, 3), name).size(), 0U) << name;
    }
}

TEST_F(Tables, TextIsLaidOutAsAnArrayWritesIt) {
    const Array3D<float3> cube(2, 1, 2, {{1, 2, 3}, {0.1F, 1e9F, 0.25F}, {7, 8, 9}, {0, 0, -1}});
    std::ostringstream written;
    cube.write(&written);
    EXPECT_EQ(round_trip(cube, "t.txt").get(1, 0, 0), (float3{7, 8, 9}));
    EXPECT_EQ(contents("t.txt"), written.str());
}

TEST_F(Tables, TextMustMatchItsExtents) {
    EXPECT_EQ(load<Table>(file("t.txt", "\xEF\xBB\xBF"
                                        "1 2\r\n\r\n3\t4")),
              Table(1, 2, {3, 4}));
    const std::string promise = " that its extents promise; if it has no extents, name it .csv";
    const std::pair<const char*, std::string> cases[] = {
        {"3 2\n1 2\n3 4\n", "t.txt:3: ends after 4 numbers of the 3 x 2" + promise},
        {"Title\n2 2\n1 2\n3 4\n", "t.txt:2: this may be the extents or a row; put extents on the "
                                   "first line, or name the file .csv"},
        {"2 2\n1 2\n3\n", "t.txt:3: ends after 3 numbers of the 2 x 2" + promise},
        {"1 2\n1 2\n3\n", "t.txt:3: has more numbers than the 1 x 2" + promise},
        {"1 2\n1 x\n", "t.txt:2: 'x' is not a number"},
        {"", "t.txt: the text format starts with 2 extents for Array2D<float>, but the file ends"},
        {"1000000 1000000\n1\n", "t.txt:2: ends after 1 number of the 1000000 x 1000000" + promise},
        {"3000000000 1\n", "t.txt:1: an extent of 3000000000 is past the limit of 2147483647"},
    };
    for (const auto& [text, message] : cases) EXPECT_EQ(refusal<Table>("t.txt", text), message);
}

TEST_F(Tables, TextWithNoExtentsIsATable) {
    const std::pair<const char*, Table> cases[] = {
        {"1.000e+00 2.000e+00\n3.000e+00 4.000e+00\n", {2, 2, {1, 2, 3, 4}}},
        {"# x y\n1.5 2\n3 4\n", {2, 2, {1.5, 2, 3, 4}}},
        {"x\ty\r\n1,5\t2\r\n3\t4\r\n", {2, 2, {1.5, 2, 3, 4}}},
        {"100 200 300\n400 500 600\n", {2, 3, {100, 200, 300, 400, 500, 600}}},
        {"1.0\n1.0\n7.0\n", {3, 1, {1, 1, 7}}},
        // These do have extents.
        {"1 2\n3 4 \n", {1, 2, {3, 4}}},
        {"1 2\n3.5 4.5\n", {1, 2, {3.5, 4.5}}},
        {"1.0 3.0\n4.0 5.0 6.0\n", {1, 3, {4, 5, 6}}},
        {"2 2 1\n2 3 4\n", {2, 2, {1, 2, 3, 4}}},
    };
    for (const auto& [text, table] : cases)
        EXPECT_EQ(load<Table>(file("t.txt", text)), table) << text;
    EXPECT_EQ(load<Array<int>>(file("t.txt", "2.0e+00\n5.0e+00\n7.0e+00\n")),
              Array<int>({2, 5, 7}));
}

TEST_F(Tables, LinesMayStraddleWhatIsReadAtOnce) {
    for (int padding = 65530; padding < 65540; ++padding)
        EXPECT_EQ(refusal<Table>("t.csv", std::string(padding, ' ') + "1\r\n2\r\nx"),
                  "t.csv:3: column 1: 'x' is not a number");
}
