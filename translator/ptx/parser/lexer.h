#pragma once

#include <string>
#include <string_view>

#include "translator/diagnostic.h"

namespace ptxvk::parser {

struct Token {
  enum class Kind : uint8_t { End, Identifier, Directive, Number, String, Punctuation, Invalid };

  Kind kind = Kind::End;
  /// A directive's text includes its dot.
  std::string_view text;
  Location location;

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool is(std::string_view other) const { return text == other; }
  /// A directive's text after the dot.
  [[nodiscard]] std::string_view word() const { return text.substr(1); }
};

/// Splits PTX into tokens on demand. A copy is a bookmark.
class Lexer {
 public:
  explicit Lexer(std::string_view text);

  [[nodiscard]] const Token& peek() const { return token_; }
  [[nodiscard]] Token peekSecond() const;
  Token next();
  bool accept(std::string_view text) {
    if (!token_.is(text)) return false;
    scan();
    return true;
  }
  void expect(std::string_view text);
  Token expect(Token::Kind kind, std::string_view what);

  /// The current token with the suffixes that touch it, such as `ld.global.f32`.
  [[nodiscard]] std::string_view peekDotted() const;
  void skipDotted(std::string_view word);

  /// Throws "expected WHAT, found ..." at the current token.
  [[noreturn]] void failExpecting(std::string_view what) const;

  /// Skips what is left of the line that the previous token is on.
  void skipRestOfLine();
  /// Skips to the end of a statement or of a group in braces, but not past a `}` that closes an
  /// enclosing scope.
  void skipStatement();

 private:
  void scan();
  void skipBlank();
  template <typename Test>
  void skipWhile(Test belongs);
  [[nodiscard]] char at(size_t ahead) const {
    return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
  }
  Token::Kind scanToken();
  void scanNumber();

  std::string_view text_;
  size_t position_ = 0;
  size_t previousEnd_ = 0;
  Token token_;
};

}  // namespace ptxvk::parser
