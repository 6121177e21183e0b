#include "clgauge/spec/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/spec/expression.hpp"

namespace clgauge {
namespace {

constexpr std::size_t max_struct_depth = 32;
constexpr std::size_t max_fields = 10'000;
constexpr std::size_t max_meanings = 8;

using tokens = std::span<const std::string>;

std::size_t word_length(std::string_view text) {
  return std::ranges::find_if_not(text,
                                  [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }) -
         text.begin();
}

/// The length of the comment or the literal that begins the text; 0 if none does.
std::size_t skipped_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text[0] != '"' && text[0] != '\'') return 0;
  std::size_t at = 1;
  while (at < text.size() && text[at] != text[0] && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

/// Words and single signs. A directive is one token, without its comments.
std::vector<std::string> tokens_of(std::string_view text) {
  std::vector<std::string> all;
  for (bool in_directive = false; !text.empty();) {
    auto length = text.starts_with("\\\n") ? 2 : skipped_length(text);
    if (length == 0) {
      length = std::max<std::size_t>(word_length(text), 1);
      in_directive = in_directive && text[0] != '\n';
      if (in_directive) {
        all.back() += text.substr(0, length);
      } else if (std::isspace(static_cast<unsigned char>(text[0])) == 0) {
        all.emplace_back(text.substr(0, length));
        in_directive = text[0] == '#';
      }
    }
    text.remove_prefix(length);
  }
  return all;
}

int nesting_of(const std::string& token) {
  return token == "{" || token == "(" || token == "[" ? 1 : (token == "}" || token == ")" || token == "]" ? -1 : 0);
}

/// The place of the first `sign` outside all brackets, or the end.
std::size_t find_outside(tokens text, std::string_view sign) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += std::min(nesting_of(text[at]), 0);
    if (depth <= 0 && text[at] == sign) return at;
    depth += std::max(nesting_of(text[at]), 0);
  }
  return text.size();
}

/// Takes what comes before that sign, and drops the sign.
tokens take_until(tokens& text, std::string_view sign) {
  const auto taken = text.first(find_outside(text, sign));
  text = text.subspan(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::vector<std::string> without_attributes(tokens text) {
  std::vector<std::string> kept;
  while (!text.empty()) {
    if (text[0].starts_with("__attribute")) {
      take_until(text, ")");
    } else {
      kept.push_back(text[0]);
      text = text.subspan(1);
    }
  }
  return kept;
}

/// One declared name, with what stands around it.
struct declarator {
  std::string name;
  std::string type;  ///< the last word of its type, which for a struct is its tag
  tokens body;       ///< between the braces of a struct that is defined on the spot
  std::size_t rank = 0;
  bool fillable = true;  ///< it is no pointer and no bit field
};

std::vector<declarator> declarators_of(tokens text) {
  declarator shared;
  const bool defines = find_outside(text, "{") < text.size();
  if (defines) {
    const auto head = take_until(text, "{");
    shared.body = take_until(text, "}");
    if (std::ranges::contains(head, "enum")) shared.body = {};
  }
  std::vector<declarator> all;
  while (!text.empty() || all.empty()) {
    auto own = take_until(text, ",");
    const bool fillable = find_outside(own, "*") == own.size() && find_outside(own, ":") == own.size();
    auto words = own.first(std::min(find_outside(own, "["), find_outside(own, ":")));
    if (all.empty() && !defines && words.size() > 1) shared.type = words[words.size() - 2];
    auto& made = all.emplace_back(shared);
    made.name = words.empty() ? "" : words.back();
    made.fillable = fillable;
    for (own = own.subspan(words.size()); !own.empty(); take_until(own, "]")) ++made.rank;
  }
  return all;
}

class declarations {
 public:
  explicit declarations(const std::string& source) : tokens_(without_attributes(tokens_of(source))) {
    for (tokens rest = tokens_; !rest.empty(); rest = rest.subspan(1)) {
      auto after = rest.subspan(1);
      if (rest[0] == "typedef") {
        for (auto& each : declarators_of(take_until(after, ";"))) {
          if (each.name != each.type) known_[each.name].push_back(each);
        }
      } else if ((rest[0] == "struct" || rest[0] == "union") && after.size() > 2 && after[1] == "{") {
        auto inside = after.subspan(2);
        known_[after[0]].push_back({.body = take_until(inside, "}")});
      } else if (rest[0].starts_with('#')) {
        const auto words = tokens_of(rest[0].substr(1));
        if (words.size() == 3 && words[0] == "define" && words[1] != words[2] && is_identifier(words[2]))
          known_[words[1]].push_back({.type = words[2]});
      }
    }
  }

  /// With the `choice`th meaning of each name that has several.
  declared_type meaning_of(const std::string& name, std::size_t choice) {
    choice_ = choice;
    fields_ = 0;
    return resolve({.type = name}, 0);
  }

 private:
  declared_type resolve(const declarator& named, std::size_t depth) {
    if (depth > max_struct_depth || ++fields_ > max_fields)
      throw input_error(fmt::format("it is over the limit of {} levels or of {} fields", max_struct_depth, max_fields));
    if (!named.fillable) throw input_error(fmt::format("its field '{}' is a pointer or a bit field", named.name));
    declared_type type;
    if (const auto found = known_.find(named.type); named.body.empty() && found != known_.end()) {
      type = resolve(found->second[std::min(choice_, found->second.size() - 1)], depth + 1);
    } else {
      type.three_lanes = named.type.ends_with('3');
    }
    for (auto rest = named.body; !rest.empty();) {
      if (rest[0].starts_with('#')) {
        const auto word = trimmed(rest[0].substr(1));
        if (word.starts_with("if") || word.starts_with("el") || word.starts_with("endif"))
          type.fields.push_back({.directive = rest[0]});
        rest = rest.subspan(1);
      } else if (const auto line = take_until(rest, ";"); !line.empty()) {
        for (const auto& each : declarators_of(line))
          type.fields.emplace_back(resolve(each, depth + 1)).name = each.name;
      }
    }
    type.rank += named.rank;
    return type;
  }

  std::vector<std::string> tokens_;
  std::map<std::string, std::vector<declarator>> known_;
  std::size_t choice_ = 0, fields_ = 0;
};

std::string last_word(const std::string& name) { return name.substr(name.rfind(' ') + 1); }

}  // namespace

std::vector<declared_type> declarations_of(const std::string& source, const std::string& name) {
  declarations found(source);
  std::vector<declared_type> meanings;
  for (std::size_t choice = 0; choice < max_meanings; ++choice) {
    if (auto next = found.meaning_of(last_word(name), choice); !std::ranges::contains(meanings, next))
      meanings.push_back(std::move(next));
  }
  return meanings;
}

bool mentions_type(const std::string& source, const std::string& name) {
  return std::ranges::all_of(split(name, ' '), is_identifier) &&
         std::ranges::any_of(tokens_of(source), [&](const std::string& token) {
           return token == last_word(name) ||
                  (token.starts_with('#') && std::ranges::contains(tokens_of(token.substr(1)), name));
         });
}

}  // namespace clgauge
