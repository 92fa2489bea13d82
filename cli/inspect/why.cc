#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/daemon_calls.h"
#include "cli/inspect/client_choice.h"
#include "cli/inspect/commands.h"
#include "cli/json.h"
#include "cli/output.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

struct Arguments {
  std::string kind;
  std::string id;
  std::string client;
};

Json TextOrNull(const std::string& text) { return text.empty() ? Json(nullptr) : text; }

Json AnswerJson(const v1::ExplainResponse& answer) {
  Json claims = Json::Array();
  for (const v1::ClaimChain& claim : answer.claims()) {
    Json chain = Json::Array();
    for (const std::string& link : claim.chain()) chain.Append(link);
    claims.Append(Json::Object({{"client", claim.client()},
                                {"viewer", TextOrNull(claim.viewer())},
                                {"reason", claim.reason()},
                                {"chain", chain}}));
  }
  Json clients = Json::Array();
  for (const v1::ClientVerdict& verdict : answer.clients()) {
    clients.Append(Json::Object({{"id", verdict.id()},
                                 {"name", verdict.name()},
                                 {"state", StateName(verdict.state())},
                                 {"cause", TextOrNull(verdict.cause())},
                                 {"explanation", verdict.explanation()}}));
  }
  return Json::Object({{"resident", answer.resident()},
                       {"claims", claims},
                       {"explanation", answer.explanation()},
                       {"clients", clients}});
}

std::string AnswerText(const v1::ExplainResponse& answer) {
  std::string text = answer.clients().empty() ? answer.explanation() + "\n" : "";
  for (const v1::ClientVerdict& verdict : answer.clients()) text += verdict.explanation() + "\n";
  if (!answer.claims().empty()) text += "\nClaims:\n";
  for (const v1::ClaimChain& claim : answer.claims()) {
    const auto& chain = claim.chain();
    text += PlainText(absl::StrCat("  ", claim.client(), claim.viewer().empty() ? "" : "/", claim.viewer(),
                                   ": ", chain.empty() ? "" : chain[0], " (", claim.reason(), ")"));
    for (int link = 1; link < chain.size(); ++link) text += " -> " + PlainText(chain[link]);
    text += "\n";
  }
  return text;
}

absl::Status Why(const Globals& globals, const Arguments& arguments) {
  VIC_ASSIGN_OR_RETURN(const ItemKind kind, ReadKind(arguments.kind));
  if (PlainText(arguments.id) != arguments.id)
    return UsageError("An id is UTF-8 without control characters.");
  v1::ExplainRequest request;
  request.set_kind(static_cast<v1::Kind>(kind));
  request.set_id(arguments.id);
  if (!arguments.client.empty()) {
    VIC_ASSIGN_OR_RETURN(const v1::GetStatusResponse status, GetStatus(globals));
    VIC_ASSIGN_OR_RETURN(const uint64_t client, ChooseClient(status, arguments.client));
    request.set_client(client);
  }
  const absl::StatusOr<v1::ExplainResponse> answer = Explain(globals, request);
  if (absl::IsInvalidArgument(answer.status())) return UsageError(std::string(answer.status().message()));
  VIC_RETURN_IF_ERROR(answer.status());
  return Print(globals.json ? AnswerJson(*answer).Line() : AnswerText(*answer));
}

}  // namespace

void AddWhy(Command& program, const Globals& globals) {
  const auto arguments = std::make_shared<Arguments>();
  Command command =
      program.Subcommand("why", "Say what holds an item, or what keeps it out",
                         "vicinity -w island why region 0/3/2\n  vicinity -w island why area inn");
  command.Option("kind", "KIND", arguments->kind, "region, area, object, batch or asset");
  command.Option(
      "id", "ID", arguments->id,
      "As `probe` prints it: LEVEL/X/Z, a name, or 32 hexadecimal digits. For a batch, also MODEL@X,Z");
  command.Require("kind");
  command.Require("id");
  command.Option("--client", "NAME|ID", arguments->client, "Only this client (default: all)");
  command.Action([&globals, arguments] { return Why(globals, *arguments); });
}

}  // namespace vicinity::cli
