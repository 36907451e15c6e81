// Arrays and tables, as other programs save them.
#include <bit>

#include "discretization/acoustics/problem.hpp"
#include "discretization/conduction/problem.hpp"
#include "miniapp/input/sample_table.hpp"
#include "postprocess/files/hdf5_file.hpp"
#include "tests/miniapp/input/samples.hpp"
#include "tests/scratch.hpp"

namespace heptad::samples {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string slab = R"(model: wave
grid:
  x: {faces: [0, 1, 3, 7]}
  z: {from: 0, to: 2, cells: 2}
medium: {speed: 1}
time: {end: 1}
)";

template <class T>
std::string bytes_of(std::initializer_list<T> values, bool big_endian = false) {
  std::string bytes;
  for (const T value : values) {
    auto each = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (big_endian) std::ranges::reverse(each);
    bytes.append(each.begin(), each.end());
  }
  return bytes;
}

std::string numpy_file(const std::string& type, bool fortran, const std::string& shape,
                       const std::string& data) {
  std::string header = "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") +
                       ", 'shape': (" + shape + "), }";
  header.resize(117, ' ');
  return std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n' + data;
}

class DataFile : public testing::Test {
 protected:
  Case read(const std::string& text, const std::vector<std::string>& overrides) const {
    return read_case(scratch.write("slab.yaml", text), overrides);
  }

  std::vector<double> speeds(const std::string& array) const {
    const Case the_case = read(slab, {"medium.speed=" + array});
    std::vector<double> values;
    for (const double z : {0.5, 1.5}) {
      for (const double x : {0.5, 2.0, 5.0})
        values.push_back(data_of<acoustics::Problem>(*the_case.problem)->speed({x, 0.5, z}));
    }
    return values;
  }

  std::string fault(const std::string& array) const {
    return refusal_of([&] { speeds(array); });
  }

  Samples table(const std::string& text, int column = 2) const {
    return input::read_samples(scratch.write("pulse.csv", text), {column}, {"shot.yaml:7", "table"}).front();
  }

  void write_hdf5() const {
    hdf5::Writer file(scratch.path("rock.h5"), 1);
    const std::vector<double> values{1, 2, 3, 4, 5, 6};
    file.dataset("flat", values, {2, 3});
    file.dataset("frame", values, {2, 1, 3});
    ASSERT_TRUE(file.close());
  }

  Scratch scratch;
};

TEST_F(DataFile, EveryFormatAndOrderGivesTheSameArray) {
  write_hdf5();
  scratch.write("c.npy", numpy_file("<f8", false, "2, 3", bytes_of({1.0, 2.0, 3.0, 4.0, 5.0, 6.0})));
  scratch.write("fortran.dat", numpy_file(">i4", true, "2, 3", bytes_of({1, 4, 2, 5, 3, 6}, true)));
  scratch.write("data/plain.bin", bytes_of<std::uint8_t>({1, 2, 3, 4, 5, 6}));
  scratch.write("depth_fastest.bin", bytes_of({0.5F, 2.0F, 1.0F, 2.5F, 1.5F, 3.0F}, true));
  for (const std::string& array : std::vector<std::string>{
           "{file: rock.h5, dataset: /flat}", "{file: rock.h5, dataset: frame}", "{file: c.npy}",
           "{file: '" + scratch.path("c.npy") + "'}", "{file: fortran.dat}",
           "{file: data/plain.bin, type: uint8}",
           "{file: depth_fastest.bin, type: float32, byte_order: big, axes: [x, z], scale: 2}"}) {
    EXPECT_THAT(speeds(array), ElementsAre(1, 2, 3, 4, 5, 6)) << array;
  }
}

TEST_F(DataFile, AnArrayIsLevelAlongAxesThatItLacksAndMayBeResampled) {
  scratch.write("two.npy", numpy_file("|u1", false, "2,", "\7\11"));
  EXPECT_THAT(speeds("{file: two.npy, axes: [z]}"), ElementsAre(7, 7, 7, 9, 9, 9));
  EXPECT_THAT(speeds("{file: two.npy, axes: [x], resample: true}"), ElementsAre(7, 7, 9, 7, 7, 9));
}

TEST_F(DataFile, AnArrayOnASideMayLackItsNormal) {
  scratch.write("edge.bin", bytes_of({10.0, 20.0}));
  const Case heat =
      read(plate, {"grid.x.cells=2", "boundaries.base.temperature={file: edge.bin, type: float64}"});
  EXPECT_EQ(data_of<conduction::Problems>(*heat.problem)->fields.front().boundaries[0].value({0.45, 0, 0.5}),
            20);
}

TEST_F(DataFile, TheResolvedCaseFindsItsFilesFromAnyFolder) {
  write_hdf5();
  const Case first = read(slab, {"medium.speed={file: rock.h5, dataset: /flat}"});
  EXPECT_EQ(parse(first.resolved).resolved, first.resolved);
}

TEST_F(DataFile, AFaultOfAnArrayIsNamed) {
  write_hdf5();
  const std::string six = bytes_of({1.0, 2.0, 3.0, 4.0, 5.0, 6.0});
  const std::string whole = numpy_file("<f8", false, "3, 2", six);
  scratch.write("turned.npy", whole);
  scratch.write("complex.npy", numpy_file("<c8", false, "2, 3", six));
  scratch.write("huge.npy", numpy_file("<f8", false, "4294967296, 4294967296", six));
  scratch.write("raw.bin", six);
  scratch.write("cut.h5", scratch.read("rock.h5").substr(0, 900));
  EXPECT_THAT(fault("{file: turned.npy}"),
              AllOf(HasSubstr("medium.speed"), HasSubstr("[3][2]; expected [2][3]")));
  EXPECT_THAT(fault("{file: turned.npy, axes: [x, y], resample: true}"), HasSubstr("no axis y"));
  EXPECT_THAT(fault("{file: absent.npy}"), HasSubstr("absent.npy cannot be read: No such file"));
  EXPECT_THAT(fault("{file: rock.h5, dataset: /k}"), HasSubstr("it holds /flat and /frame"));
  EXPECT_THAT(fault("{file: rock.h5}"), HasSubstr("needs `dataset`"));
  EXPECT_THAT(fault("{file: cut.h5, dataset: /flat}"), HasSubstr("damaged"));
  EXPECT_THAT(fault("{file: complex.npy}"), HasSubstr("'<c8'"));
  EXPECT_THAT(fault("{file: huge.npy, resample: true}"), HasSubstr("holds 48 bytes"));
  EXPECT_THAT(fault("{file: raw.bin}"), HasSubstr("give their `type`"));
  EXPECT_THAT(fault("{file: raw.bin, type: float32}"),
              HasSubstr("holds 48 bytes of numbers, but [2][3] of float32 takes 24"));
  EXPECT_THAT(fault("{file: raw.bin, type: float64, axes: [x, x]}"), HasSubstr("repeated"));
  for (std::size_t length = 0; length < whole.size(); ++length) {
    scratch.write("cut.npy", whole.substr(0, length));
    EXPECT_THAT(fault("{file: cut.npy, axes: [x, z]}"), HasSubstr("cut.npy")) << length;
  }
}

TEST_F(DataFile, ATableReadsTheSameHoweverItWasSaved) {
  for (const char* text :
       {"0,1.5\n0.1,-2e-1\n", "\uFEFFtime,q\r\n0, 1.5\r\n0.1, -0.2\r\n,\r\n", "t;q\r0;1.5\r.1;-0.2",
        "# made by a script\n  0   +1.5\n\t0.1\t-0.2  # last\n", "\"t\",\"q\"\n\"0\",\"1.5\"\n0.1,-0.2,x",
        "Air gun 3\n\ntime;\"q; far\"\ns;\265Pa\n0;1.5\n0.1;\u22120.2\n", "t,0\n0,1.5\n0.1,-0.2\n"}) {
    const Samples samples = table(text);
    EXPECT_THAT(samples.times, ElementsAre(0, 0.1)) << text;
    EXPECT_THAT(samples.values, ElementsAre(1.5, -0.2)) << text;
  }
  EXPECT_THAT(table("\u22121,5\n0,6\n1,7\n").times, ElementsAre(-1, 0, 1));
  for (const std::string title : {"", "Two guns\n", "Source time function\n"})
    EXPECT_THAT(table(title + "0,1,2\n1,3,4\n", 3).values, ElementsAre(2, 4));
}

TEST_F(DataFile, AFaultOfATableNamesBothLines) {
  const auto fault = [&](const char* text) { return refusal_of([&] { table(text); }); };
  EXPECT_THAT(fault("0;1\n1;1,250\n"),
              AllOf(HasSubstr("shot.yaml:7: table:"), HasSubstr("pulse.csv:2"), HasSubstr("1.25 or 1250")));
  EXPECT_THAT(fault("0,1\n1,nan\n"), HasSubstr("'nan'"));
  EXPECT_THAT(fault("t,q\n0,1,5\n1,2,5\n"), HasSubstr("pulse.csv:2: found 3 cells under 2 headings"));
  EXPECT_THAT(fault("0,1\n#N/A,2\n2,3\n"), HasSubstr("pulse.csv:2: found '#N/A'"));
  EXPECT_THAT(fault("t,q\nNA,1\n1,2\n2,3\n"), HasSubstr("found 'NA'"));
  EXPECT_THAT(fault("0,1\n0,2\n"), HasSubstr("must increase"));
  EXPECT_THAT(fault("1\n2\n"), HasSubstr("no column 2"));
  EXPECT_THAT(fault("t,q\n"), HasSubstr("two or more lines"));
}

}  // namespace
}  // namespace heptad::samples
