#include "frontend/syntax/antlr/thread_predictions.h"

namespace mloadc {

void usePredictionsOfThread(antlr4::Parser &parser) {
  thread_local std::vector<antlr4::dfa::DFA> decisions;
  thread_local antlr4::atn::PredictionContextCache contexts;
  const antlr4::atn::ATN &automaton = parser.getATN();
  decisions.reserve(automaton.getNumberOfDecisions());
  while (decisions.size() < automaton.getNumberOfDecisions())
    decisions.emplace_back(automaton.getDecisionState(decisions.size()), decisions.size());
  parser.setInterpreter(new antlr4::atn::ParserATNSimulator(&parser, automaton, decisions, contexts));
}

} // namespace mloadc
