#include "core/base/encoding.hpp"

#include <doctest/doctest.h>

namespace detach::test {
namespace {

TEST_CASE("digests, which name stored files, are those of FIPS 180") {
  CHECK(sha256_hex({}) == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  CHECK(sha256_hex("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(sha256_hex(std::string(1'000'000, 'a')) ==
        "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

TEST_CASE("base64 is that of RFC 4648") {
  CHECK(to_base64({}) == "");
  CHECK(from_base64({}) == "");
  for (const auto& [bytes, text] : {std::pair<std::string, std::string>{"f", "Zg=="},
                                    {"fo", "Zm8="},
                                    {"foobar", "Zm9vYmFy"},
                                    {{"\0\xfb\xff", 3}, "APv/"}}) {
    CHECK(to_base64(bytes) == text);
    CHECK(from_base64(text) == bytes);
  }
}

TEST_CASE("base64 may be wrapped or lack its padding, but holds nothing foreign") {
  CHECK(from_base64("Zm9v\r\nYmE=\n") == "fooba");
  CHECK(from_base64("Zm9vYg") == "foob");
  for (const auto* text : {"Zm9v!mFy", "Zg==Zg==", "Zm\xc3\xa9", "Z"})
    CHECK_FALSE(from_base64(text));
}

} // namespace
} // namespace detach::test
