#include "cli/survey/commands.h"

void vicinity::cli::AddSurveyCommands(Command&, const Globals&) {}
