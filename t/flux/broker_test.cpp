// What the stand-in broker cannot show in good time: frames in pieces, and a broker that stalls.
#include "utils/flux/broker.hpp"

#include <gmock/gmock.h>
#include <sys/socket.h>

#include "t/complaint.hpp"

namespace canopy::flux {
namespace {

TEST(Frames, ReadBackFromPiecesOfAnySize) {
  std::vector<Message> sent;
  std::string bytes;
  for (const std::size_t size : {0, 1, 253, 254, 255, 70'000}) {
    sent.push_back({.type = Message::Type::response,
                    .topic = "sched.alloc",
                    .payload = std::string(size, 'x'),
                    .routes = "\3hop",
                    .tag = std::uint32_t(size),
                    .errnum = 2});
    append_frame(sent.back(), bytes);
  }
  for (const std::size_t piece : {1, 7, 300, 100'000}) {
    FrameReader reader;
    std::vector<Message> read;
    for (std::size_t at = 0; at < bytes.size(); at += piece) {
      reader.add(std::string_view(bytes).substr(at, piece));
      while (const auto message = reader.next()) read.push_back(*message);
    }
    EXPECT_EQ(read, sent);
    EXPECT_FALSE(reader.is_inside_frame());
  }
}

std::string complaint_after(std::string_view bytes) {
  int ends[2];
  checked(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  const Descriptor ours(ends[0]), theirs(ends[1]);
  ours.write(bytes);
  Broker broker("fd://" + std::to_string(theirs.number()), Delay{1});
  return complaint_of([&] {
    for (int turn = 0; turn < 3; ++turn) broker.exchange(Delay{5});
  });
}

TEST(Broker, MayBeSilentOnlyBetweenFrames) {
  EXPECT_THAT(complaint_after(""), testing::HasSubstr("does not answer"));
  EXPECT_THAT(complaint_after({"\0\x12", 2}), testing::HasSubstr("stalled inside a frame"));
  EXPECT_EQ(complaint_after({"\0", 1}), "accepted");
}

}  // namespace
}  // namespace canopy::flux
