#include "common/command_line.h"

#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "proto/text.h"

namespace vicinity {
namespace {

constexpr char kUsagePayload[] = "vicinity/usage";

bool ParseNumber(const std::string& text, int64_t& number) { return absl::SimpleAtoi(text, &number); }
bool ParseNumber(const std::string& text, double& number) { return absl::SimpleAtod(text, &number); }

// CLI11's own conversion would read 010 as 8, and let NaN through a range.
template <typename T>
void AddNumber(CLI::App& app, const std::string& names, const std::string& placeholder, T& value, T least,
               T most, const std::string& help) {
  const CLI::callback_t parse = [=, &value](const CLI::results_t& results) {
    const std::string& text = results.back();
    if (ParseNumber(text, value) && value >= least && value <= most) return true;
    throw CLI::ValidationError(absl::StrCat(names, " takes a ", std::is_integral_v<T> ? "whole " : "",
                                            "number from ", least, " to ", most, ", not \"", text, "\""));
  };
  app.add_option(names, parse, help)->type_name(placeholder);
}

}  // namespace

struct Command::Tree {
  CLI::App root;
  std::map<const CLI::App*, std::function<absl::Status()>> actions;
};

absl::Status UsageError(const std::string& message) {
  absl::Status status = absl::InvalidArgumentError(message);
  status.SetPayload(kUsagePayload, absl::Cord());
  return status;
}

Command Command::Program(const std::string& name, const std::string& description,
                         const std::string& example) {
  auto tree = std::make_shared<Tree>();
  CLI::App* app = &tree->root;
  app->name(name)
      ->description(description)
      ->footer("Example:\n  " + example)
      ->fallthrough()
      ->require_subcommand(0, 1);
  app->set_version_flag("--version", name + " " VICINITY_VERSION);
  return {std::move(tree), app};
}

Command Command::Subcommand(const std::string& name, const std::string& description,
                            const std::string& example) {
  return {tree_, app_->add_subcommand(name, description)->footer("Example:\n  " + example)};
}

void Command::Flag(const std::string& names, bool& value, const std::string& help) {
  app_->add_flag(names, value, help);
}

void Command::Option(const std::string& names, const std::string& placeholder, std::string& value,
                     const std::string& help) {
  app_->add_option(names, value, help)->type_name(placeholder);
}

void Command::Option(const std::string& names, const std::string& placeholder,
                     std::vector<std::string>& values, const std::string& help) {
  // CLI11's own list handling would split a file named "[a,b]", and let a repeated option swallow the
  // positionals.
  const auto keep = [&values](const CLI::results_t& results) {
    values = results;
    return true;
  };
  CLI::Option* option = app_->add_option(names, keep, help)->type_name(placeholder)->take_all();
  if (option->get_positional()) option->expected(1, -1)->allow_extra_args();
}

void Command::Option(const std::string& names, const std::string& placeholder, int64_t& value, int64_t least,
                     int64_t most, const std::string& help) {
  AddNumber(*app_, names, placeholder, value, least, most, help);
}

void Command::Option(const std::string& names, const std::string& placeholder, double& value, double least,
                     double most, const std::string& help) {
  AddNumber(*app_, names, placeholder, value, least, most, help);
}

void Command::Require(const std::string& name) { app_->get_option(name)->required(); }

void Command::Action(std::function<absl::Status()> action) { tree_->actions[app_] = std::move(action); }

int Command::Run(int argc, const char* const* argv) {
  absl::Status status;
  try {
    app_->parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app_->exit(request);
  } catch (const CLI::ParseError& error) {
    status = UsageError(absl::StrCat(error.what(), "."));
  }
  const CLI::App* chosen = app_;
  std::string path = app_->get_name();
  while (!chosen->get_subcommands().empty()) {
    chosen = chosen->get_subcommands().front();
    absl::StrAppend(&path, " ", chosen->get_name());
  }
  if (status.ok()) {
    const auto action = tree_->actions.find(chosen);
    status = action != tree_->actions.end() ? action->second() : UsageError("Name a command.");
  }
  if (status.ok()) return 0;
  std::cerr << app_->get_name() << ": " << PlainText(std::string(status.message())) << "\n";
  if (!status.GetPayload(kUsagePayload)) return 1;
  std::cerr << "See `" << path << " --help`.\n";
  return 2;
}

}  // namespace vicinity
