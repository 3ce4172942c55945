// One statement of a script, after the reader has split it off, substituted its variables and blanked its comments.
//
// Most decisions need one token, so that the generated parser seldom has to predict; that keeps start-up short.
// For the same reason, and so that a long chain of operators needs no stack, no rule is left-recursive.
parser grammar ScriptParser;

options { tokenVocab = ScriptLexer; }

import MultiLoad, FastLoad, Bteq, Transporter, Definitions, Queries, Expressions;

// A period marks a command. It is often forgotten, or put before SQL, so it decides only what could be either.
multiLoadStatement: ('.' (multiLoadCommand | sql) | sql | multiLoadCommand) EOF;
fastLoadStatement: '.'? (fastLoadCommand | sql) EOF;
bteqStatement: ('.' (bteqCommand | SET? setting) | '=' Digits? | usingClause? sql | bteqCommand) EOF;
jobScript: job EOF;
jobVariableFile: jobVariables EOF;
sqlStatement: sql EOF;
sqlName: objectName EOF;
sqlExpression: expression EOF;

sql
  : dropDatabase
  | EXPLAIN? locking* (insert | update | deletion | merge | query)
  | execute | procedureCall | transactionControl | abort | describe
  | createTable | alterTable | createIndex | dropIndex | createView | createRecorded
  | dropObject | renameObject | setDatabase | setPassThrough | releaseMload
  | inertSql | unsupportedSql
  ;
