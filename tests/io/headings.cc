// The rows above a table's numbers, and the labels to their left.
#include "files.hh"

using namespace Bacon;
using Headings = Files;
using Table = Array2D<float>;

namespace {

const Table two_by_two(2, 2, {1, 2, 3, 4});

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
        EXPECT_EQ(load<Table>(file("t.csv", top + "\n1,2\n3,4\n")), two_by_two) << top;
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
        {"x，y\n1,5\n2,25\n", {2, 2, {1, 5, 2, 25}}},
        {"温度、湿度\n1,5\n2,25\n", {2, 2, {1, 5, 2, 25}}},
        {"Results\n\n1,5\n2,25\n", {2, 2, {1, 5, 2, 25}}},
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
    for (const std::string top : {"x|y", "x\u3000y"})
        EXPECT_TRUE(refusal<Table>("t.csv", top + "\n1,5\n").starts_with("t.csv:2: '1,5' may be"));
    EXPECT_EQ(refusal<Table>("t.csv", "Wert\n1,5\n1.234,5\n"),
              "t.csv:3: column 1: '1.234,5' is not a number; leave out any thousands separators");
}

TEST_F(Headings, AnUnnamedFirstColumnHoldsLabels) {
    for (const char* text :
         {",0,1\n0,1.0,2.0\n1,3.0,4.0\n", "\t0\t1\n0\t1\t2\n1\t3\t4\n",
          ",x,y\n2024-03-01,1,2\n2024-03-02,3,4\n", ",x,y\n1 Mar 2024,1,2\n2 Mar 2024,3,4\n",
          "\"\",\"x\",\"y\"\n\"Fiat 128\",1,2\n\"Valiant\",3,4\n"})
        EXPECT_EQ(load<Table>(file("t.csv", text)), two_by_two) << text;
    EXPECT_EQ(load<Array<int>>(file("t.csv", ",0\n0,7\n1,8\n")), Array<int>({7, 8}));

    file("named.csv", ",x,y\n0,1,2\n1,3,4\n");
    EXPECT_EQ(load<Array<int2>>("named.csv"), Array<int2>({{1, 2}, {3, 4}}));
    EXPECT_EQ(load<Table>("named.csv"), Table(2, 3, {0, 1, 2, 1, 3, 4}));

    EXPECT_TRUE(refusal<Table>("t.csv", ",0\n5,6\n")
                    .starts_with("t.csv:2: column 1: '5' is not the row's number"));
    EXPECT_EQ(refusal<Table>("t.csv", ",0,1\n0,1,\n"), "t.csv:2: column 3: the cell is empty");
    EXPECT_EQ(refusal<Table>("t.csv", ",y\nlost,2\n3,4\n"),
              "t.csv:3: column 1: '3' is a number, but line 2 has a word there");
}

TEST_F(Headings, AGapInTheFirstLabelledRowIsBlamed) {
    const std::pair<std::string, std::string> cases[] = {
        {"2024-01-01,,", "column 2: the cell is empty"},
        {"2024-01-01,1,", "column 3: the cell is empty"},
        {"Oslo,,2", "column 2: the cell is empty"},
        {"Oslo,NA,NA", "column 2: 'NA' is not a number"},
        {"Oslo,1,lost", "column 3: 'lost' is not a number"},
        {"0,,", "column 2: the cell is empty"},
    };
    for (const std::string header : {",x,y\n", ",0,1\n", "\"\",\"x\",\"y\"\n"})
        for (const auto& [row, cause] : cases) {
            const std::string text = std::string(header).append(row).append("\n2024-01-02,3,4\n");
            EXPECT_EQ(refusal<Table>("t.csv", text), "t.csv:2: " + cause) << text;
        }
}

TEST_F(Headings, MayBeAsRWritesATable) {
    for (const char* name : {"t.txt", "t.csv"}) {
        for (const char* text : {
                 "\"x\" \"y\"\n\"1\" 1 2\n\"2\" 3 4\n",
                 "\"x\" \"y\"\n\"7\" 1,0 2\n\"3\" 3 4,0\n",
                 "\"x, m\" \"y; s\"\n\"Fiat 128\" 1 2\n\"5\\\" disk\" 3 4\n",
                 "\"x\" \"y\"\n1.0 2\n3 4\n",
                 "\"\" \"x\" \"y\"\n\"a\" 1 2\n\"b\" 3 4\n",
                 "\"x\",\"y\"\n\"1\",1,2\n\"2\",3,4\n",
                 "\"x\"\t\"y\"\n\"a\"\t1\t2\n\"b\"\t3\t4\n",
             })
            EXPECT_EQ(load<Table>(file(name, text)), two_by_two) << text;
        EXPECT_EQ(load<Table>(file(name, "\"x\"\n\"1\" 1\n\"2\" 5\n\"3\" 6\n")),
                  Table(3, 1, {1, 5, 6}));
    }
    EXPECT_EQ(refusal<Table>("t.txt", "\"x\" \"y\"\n\"a\" NA NA\n\"2\" 3 4\n"),
              "t.txt:2: column 2: 'NA' is not a number");
}

TEST_F(Headings, OtherProgramsQuotesMakeNoRowNames) {
    for (const char* text :
         {"\"Title\"\n\"1\",\"2\"\n\"3\",\"4\"\n", "\"Title, long\"\n\"1,0\",2\n3,4\n",
          "\"Title\"\n\"Year\",2024\n\n\"x\",\"y\"\n1,2\n3,4\n"})
        EXPECT_EQ(load<Table>(file("t.csv", text)), two_by_two) << text;
}

TEST_F(Headings, RowNamesWithoutQuotesAreNeverData) {
    for (const char* text : {"x y\n1 1.5 2\n2 3 4\n", "x y\n7 1.5 2\n3 3 4\n", "x\n1 1.5\n2 3\n"})
        EXPECT_EQ(refusal<Table>("t.txt", text),
                  "t.txt:2: column 1 may be row names under a header, or data under a title; from "
                  "R, save with row.names=FALSE, or put '# ' before a title");
    EXPECT_EQ(refusal<Table>("t.tsv", "x\ty\n1\t1.5\t2\n"),
              "t.tsv:2: has 3 columns, but the header above has 2");
    for (const char* text :
         {"Title\n1 2\n3.0 4\n", "Title\n\n1 2\n3 4\n", "2024-03-01\n1 2\n3 4\n"})
        EXPECT_EQ(load<Table>(file("t.csv", text)), two_by_two) << text;
    EXPECT_EQ(load<Table>(file("t.csv", "Title\n1 2\n1 4\n")), Table(2, 2, {1, 2, 1, 4}));
}
