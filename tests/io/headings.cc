// The rows above a table's numbers, and the labels to their left.
#include "files.hh"

using namespace Bacon;
using Headings = Files;
using Table = Array2D<float>;

namespace {

const Table square(2, 2, {1, 2, 3, 4});

} // namespace

TEST_F(Headings, MayBeInAnyScriptAndHoldDigits) {
    for (const std::string top : {"θ1,θ2",
                                  "ширина 1,ширина 2",
                                  "温度1,温度2",
                                  "1月,2月",
                                  "1st,2nd",
                                  "#1,#2",
                                  "2theta,counts",
                                  "Na,K",
                                  "NA,EU",
                                  "\"depth;m\",speed",
                                  "depth;m,speed",
                                  "\"a\tb\",c",
                                  "2024-03-01\nx,y",
                                  "01.03.2024 12:30,\nx,y",
                                  "2024-03-01",
                                  "3/1/24,",
                                  "2024-03-01,2024-03-02",
                                  "2024 results",
                                  "2024年3月1日",
                                  "Results,",
                                  "Results\n",
                                  "*****\nx,y",
                                  "\"\"\nx,y"})
        EXPECT_EQ(load<Table>(file("t.csv", top + "\n1,2\n3,4\n")), square) << top;
    for (const std::string top : {"2024-03-01", "2024-03-01\nx", "Na", "%", "sep=;\nx", "θ1"})
        EXPECT_EQ(load<Table>(file("t.csv", top + "\n1\n,\n2\n")), Table(2, 1, {1, 2})) << top;
}

TEST_F(Headings, AreNeverARecordThatCannotBeRead) {
    for (const std::string cell :
         {"NA",   "N/A",  "n/a",  "#N/A",    "#DIV/0!",  "#WERT!", "#NAME?", "Err:502",
          "<NA>", "NULL", "None", "\\N",     "-",        "—",      "?",      ".",
          "****", "5%",   "5kg",  "1.5 m/s", "20°C",     "$5",     "€5",     "(5)",
          "<0.1", "−3",   "0x1F", "1.#INF",  "2000 rpm", "１．５"}) {
        const std::string cause = "column 1: '" + cell + "' is not a number";
        const auto expect_at = [&](const char* place, const std::string& text) {
            const std::string message = refusal<Table>("t.csv", text);
            EXPECT_TRUE(message.starts_with(place + cause)) << text << message;
        };
        const std::string twice = std::string(cell).append(",").append(cell);
        expect_at("t.csv:1: ", twice + "\n1,2\n");
        expect_at("t.csv:1: ", cell + ",\n1,2\n");
        expect_at("t.csv:1: ", cell + "\n1\n");
        expect_at("t.csv:3: ", "x,y\n\n" + twice + "\n1,2\n");
    }
    EXPECT_EQ(refusal<Table>("t.txt", "NA NA\n1.5 2\n"), "t.txt:1: column 1: 'NA' is not a number");
}

TEST_F(Headings, TheirCountSettlesAComma) {
    const std::pair<const char*, Table> cases[] = {
        {"Wert\n1,5\n2,25\n", {2, 1, {1.5, 2.25}}},
        {"Höhe (m)\r\r\n1,5\r\r\n2,25\r\r\n", {2, 1, {1.5, 2.25}}},
        {"mittlere Höhe\n1,5\n2\n", {2, 1, {1.5, 2}}},
        {"Wert\n1\n2,5\n", {2, 1, {1, 2.5}}},
        {"x,y\n1,5\n2,25\n", {2, 2, {1, 5, 2, 25}}},
        {"Title\n1,5\n2,-25\n", {2, 2, {1, 5, 2, -25}}},
        {"1,5\n2,25\n", {2, 2, {1, 5, 2, 25}}},
    };
    for (const auto& [text, table] : cases)
        EXPECT_EQ(load<Table>(file("t.csv", text)), table) << text;
    EXPECT_EQ(load<Array<float>>(file("t.csv", "mittlere Höhe\n1,5\n2,5\n")),
              Array<float>({1.5, 2.5}));
    EXPECT_EQ(load<Array2D<int>>(file("t.csv", "Title\n1,5\n")), Array2D<int>(1, 2, {1, 5}));
    EXPECT_EQ(refusal<Table>("t.csv", "My data\n1,5\n2,25\n"),
              "t.csv:2: '1,5' may be one number under the name 'My data', or two under a title; "
              "use a decimal point, or name both columns");
    EXPECT_EQ(refusal<Table>("t.csv", "Wert\n1,5\n1.234,5\n"),
              "t.csv:3: column 1: '1.234,5' is not a number; leave out any thousands separators");
}

TEST_F(Headings, AnUnnamedFirstColumnHoldsLabels) {
    for (const char* text : {",0,1\n0,1.0,2.0\n1,3.0,4.0\n", "\t0\t1\n0\t1\t2\n1\t3\t4\n",
                             ",x,y\n2024-03-01,1,2\n2024-03-02,3,4\n",
                             "\"\",\"x\",\"y\"\n\"Fiat 128\",1,2\n\"Valiant\",3,4\n"})
        EXPECT_EQ(load<Table>(file("t.csv", text)), square) << text;
    EXPECT_EQ(load<Array<int>>(file("t.csv", ",0\n0,7\n1,8\n")), Array<int>({7, 8}));

    file("named.csv", ",x,y\n0,1,2\n1,3,4\n");
    EXPECT_EQ(load<Array<int2>>("named.csv"), Array<int2>({{1, 2}, {3, 4}}));
    EXPECT_EQ(load<Table>("named.csv"), Table(2, 3, {0, 1, 2, 1, 3, 4}));

    EXPECT_TRUE(refusal<Table>("t.csv", ",0\n5,6\n")
                    .starts_with("t.csv:2: column 1: '5' is not the row's number"));
    EXPECT_EQ(refusal<Table>("t.csv", ",0,1\n0,1,\n"),
              "t.csv:2: has 2 columns, but the header above has 3");
    EXPECT_EQ(refusal<Table>("t.csv", ",y\nlost,2\n3,4\n"),
              "t.csv:3: column 1: '3' is a number, but line 2 has a word there");
}
