#include "postprocess/files/output_folder.hpp"

#include <gmock/gmock.h>

#include "heptad/errors.hpp"
#include "tests/scratch.hpp"

namespace heptad {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Folder : public testing::Test {
 protected:
  void run(int frames, EarlierFiles::Fate fate = EarlierFiles::Fate::removed) const {
    OutputFolder folder(scratch.path("out/"), {"case.yaml", "fields/frame_#.h5"}, {fate});
    folder.write("case.yaml", "resolved");
    for (int n = 0; n < frames; ++n)
      write_text(folder.claim("fields/frame_" + std::to_string(n) + ".h5"), "frame");
  }

  void expect_refusal_over(const std::string& name) const {
    const auto before = scratch.contents();
    EXPECT_THAT([&] { run(1); }, ThrowsMessage<InputError>(HasSubstr(name)));
    EXPECT_EQ(scratch.contents(), before);
  }

  Scratch scratch;
};

TEST_F(Folder, ARerunLeavesNoStaleFrameOrTemporaryFile) {
  run(3);
  scratch.write("out/fields/frame_2.h5.part", "cut short");
  run(1);
  EXPECT_THAT(scratch.names("out"), ElementsAre(".heptad", "case.yaml", "fields/frame_0.h5"));
}

TEST_F(Folder, ATemporaryListThatAKillLeftIsNoObstacle) {
  scratch.write("out/.heptad.part", "");
  run(1);
  scratch.write("out/.heptad.part", scratch.read("out/.heptad"));
  run(1);
  EXPECT_THAT(scratch.names("out"), ElementsAre(".heptad", "case.yaml", "fields/frame_0.h5"));
  scratch.write("out/.heptad.part", "mine");
  expect_refusal_over(".heptad.part");
}

TEST_F(Folder, ARerunWithoutFramesLeavesNoFolderForThem) {
  run(3);
  const OutputFolder folder(scratch.path("out"), {"case.yaml"});
  EXPECT_FALSE(std::filesystem::exists(scratch.path("out/fields")));
}

TEST_F(Folder, OtherFilesOutliveEveryRun) {
  const std::vector<std::string> others{"out/notes.txt", "out/fields/notes.txt", "out/fields/frame_best.h5",
                                        "out/fields/frame_1.h5.bak", "out/fields/frame_.h5"};
  for (const std::string& name : others) scratch.write(name, "mine");
  run(2);
  run(1);
  for (const std::string& name : others) EXPECT_EQ(scratch.read(name), "mine") << name;
}

TEST_F(Folder, RefusesToOverwriteAnothersFile) {
  for (const char* name : {"out/case.yaml", "out/case.yaml.part", "out/fields/frame_0.h5", "out/.heptad"}) {
    const std::string path = scratch.write(name, "mine");
    expect_refusal_over(name);
    std::filesystem::remove(path);
  }
}

TEST_F(Folder, RefusesAFileWhereItNeedsAFolder) {
  scratch.write("out/fields", "mine");
  expect_refusal_over("out/fields is not a folder");
}

TEST_F(Folder, AnEditedCaseHasBecomeTheUsers) {
  run(2);
  scratch.write("out/case.yaml", "resolved, then edited");
  expect_refusal_over("out/case.yaml");
}

TEST_F(Folder, ALinkInPlaceOfAFrameIsTheUsers) {
  run(1);
  std::filesystem::remove(scratch.path("out/fields/frame_0.h5"));
  std::filesystem::create_symlink(scratch.write("kept.h5", "mine"), scratch.path("out/fields/frame_0.h5"));
  expect_refusal_over("frame_0.h5");
}

TEST_F(Folder, ADamagedListDeletesNothingOutside) {
  run(1);
  scratch.write("out/.heptad",
                scratch.read("out/.heptad") + "../near.txt\n" + scratch.write("far.txt", "mine") + '\n');
  scratch.write("near.txt", "mine");
  run(1);
  EXPECT_EQ(scratch.read("near.txt"), "mine");
  EXPECT_EQ(scratch.read("far.txt"), "mine");
}

TEST_F(Folder, FramesBehindALinkToAnotherDiskAreKeptToo) {
  const std::filesystem::path other =
      "/dev/shm" / std::filesystem::path(scratch.path("")).parent_path().filename();
  if (std::error_code fault; !std::filesystem::create_directory(other, fault))
    GTEST_SKIP() << "there is no /dev/shm";
  std::filesystem::create_directory(scratch.path("out"));
  std::filesystem::create_directory_symlink(other, scratch.path("out/fields"));
  run(2);
  run(1, EarlierFiles::Fate::moved_aside);
  EXPECT_THAT(scratch.names("out.1"),
              ElementsAre(".heptad", "case.yaml", "fields/frame_0.h5", "fields/frame_1.h5"));
  EXPECT_EQ(std::filesystem::remove_all(other), 2);
}

TEST_F(Folder, OneThatCannotBeMadeIsTheMachinesFailure) {
  const std::string below_a_file = scratch.write("file", "") + "/out";
  EXPECT_THAT([&] { OutputFolder(below_a_file, {"case.yaml"}); },
              ThrowsMessage<MachineError>(HasSubstr("cannot write")));
}

TEST(GrowingFile, IsWholeAfterEachEntryAndAfterOneThatDoesNotFit) {
  for (const std::string tail : {"", "</list>"}) {
    const Scratch scratch;
    GrowingFile file(scratch.path("list"), "<list>", tail);
    EXPECT_EQ(scratch.read("list"), "<list>" + tail);
    file.append("<a/>");
    file.append("<b/>");
    EXPECT_EQ(scratch.read("list"), "<list><a/><b/>" + tail);

    const auto overfill = [&] {
      const SmallDisk disk(40);
      file.append(std::string(50, 'c'));
    };
    EXPECT_THAT(overfill, ThrowsMessage<MachineError>(HasSubstr("File too large")));
    EXPECT_EQ(scratch.read("list"), "<list><a/><b/>" + tail);
  }
}

}  // namespace
}  // namespace heptad
