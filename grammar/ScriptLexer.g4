// The tokens of commands and SQL. A character is one byte of the script, whatever its encoding.
//
// Keywords have no rules: each Word is looked up among the token names below, in any letter case and without a final
// underscore (frontend/syntax/antlr/tokens.cpp). That keeps the automaton small, which start-up time depends on. That
// file enters the modes, since a keyword such as FILE calls for one in some commands and is a plain name elsewhere.
lexer grammar ScriptLexer;

tokens {
  ABORT, ACCEPT, ACCESS, ACCOUNT, ACQUISITION, ADD, ADJUST, AFTER, ALL, ALTER, ALWAYS, AMP, AMPCHECK, AND, ANSIDATE,
  ANY, APPEND, APPLY, ARRAY, ARRAYSUPPORT, AS, ASC, ASCII, AT, ATTR, ATTRIBUTES, AUTO, AUTOTEMP, AXSMOD, BEFORE, BEGIN,
  BETWEEN, BIGINT, BINARY, BLANKS, BLOCKCOMPRESSION, BLOCKCOMPRESSIONALGORITHM, BLOCKCOMPRESSIONLEVEL, BLOCKSIZE, BOTH,
  BT, BUT, BY, BYTE, BYTEINT, BYTES, CALL, CASE, CASESPECIFIC, CASE_N, CAST, CHAR, CHARACTER, CHARACTERISTICS, CHARSET,
  CHECK, CHECKPOINT, CHECKSUM, CLEAR, COLLATION, COLLECT, COLOCATE, COLUMN, COMMAND, COMMENT, COMMIT, COMPRESS,
  CONCURRENT, CONSTRAINT, CONSUMER, CONTINUEIF, CREATE, CROSS, CS, CT, CUBE, CURRENT, CURRENT_DATE, CURRENT_TIME,
  CURRENT_TIMESTAMP, CURRENT_USER, CV, CYCLE, DATA, DATABASE, DATABLOCKSIZE, DATAENCRYPTION, DATE, DATEFORM, DAY,
  DDNAME, DEC, DECIMAL, DECIMALDIGITS, DECOMPRESS, DEF, DEFAULT, DEFINE, DEL, DELETE, DELIMITED, DELIMITER, DESC,
  DESCRIPTION, DISABLED, DISPLAY, DISPLAY_ERRORS, DISTINCT, DML, DO, DOUBLE, DROP, DUAL, DUPLICATE, EACH, ECHO, EFILE,
  ELSE, ELSEIF, ENABLED, END, ENDIF, ENV, ENVIRONMENT, EOC, EQ, ERRLIMIT, ERROR, ERRORFILES, ERRORLEVEL, ERRORS,
  ERRORTABLE, ERRORTABLES, ESCAPE, ET, EXCEPT, EXCLUSIVE, EXEC, EXECUTE, EXISTS, EXIT, EXIT64, EXITEON, EXPLAIN, EXPORT,
  EXTRA, EXTRACT, FALLBACK, FASTLOAD, FIELD, FILE_, FILLER, FIRST, FLOAT, FOLLOWING, FOR, FOREIGN, FORMAT, FORMATIN,
  FORMATOUT, FORMATTED, FREE, FREESPACE, FROM, FULL, FUNCTION, GE, GENERATED, GIVE, GLOBAL, GOTO, GRANT, GRAPHIC, GROUP,
  GROUPING, GT, HASH, HAVING, HELP, HIGH, HOLD, HOST, HOUR, IDENTITY, IF, IGNORE, IMMEDIATE, IMPORT, IN, INCREMENT,
  INDEX, INDICATORS, INFILE, INMOD, INNER, INPUT, INS, INSERT, INSTEAD, INT, INTDATE, INTEGER, INTEGERDATE, INTERSECT,
  INTERVAL, INTO, IS, ISOLATED, JOB, JOIN, JOURNAL, KBYTES, KEY, KILOBYTES, LABEL, LAST, LATENCY, LAYOUT, LE, LEADING,
  LEFT, LIKE, LIMIT, LOAD, LOADING, LOCAL, LOCK, LOCKING, LOG, LOGDATA, LOGMECH, LOGOFF, LOGON, LOGTABLE, LONG, LOW, LT,
  MACRO, MACRODB, MAP, MARK, MATCHED, MAXIMUM, MAXVALUE, MEDIUM, MERGE, MERGEBLOCKRATIO, MESSAGES, MINIMUM, MINUS,
  MINUTE, MINVALUE, MISSING, MLOAD, MLSCRIPT, MOD, MODE, MODIFY, MONTH, MSG, MULTISET, NAME, NAMED, NE, NO,
  NOATOMICUPSERT, NODROP, NOMONITOR, NONE, NOSPOOL, NOSTOP, NOT, NOTIFY, NOWAIT, NULLIF, NULLS, NULL_, NUMBER, NUMERIC,
  OF, OFF, ON, OPERATOR, OPTION, OPTIONAL, OR, ORDER, OS, OUTER, OUTFILE, OUTLIMIT, OUTMOD, OUTPUT, OVER, OVERLAPS,
  PACK, PACKMAXIMUM, PARTITION, PASS, PAUSE, PERCENT, PERIOD, POSITION, PRECEDING, PRECISION, PRESERVE, PRIMARY,
  PROCEDURE, PRODUCER, PROFILE, PROTECTION, QUALIFY, QUERY_BAND, QUEUE, QUEUETABLE, QUIT, QUOTE, RANGE, RANGE_N, RATE,
  READ, REAL, RECORD, RECS, RECURSIVE, REFERENCES, RELEASE, REMARK, RENAME, REPEAT, REPLACE, RESET, RESPECT, RETRYTIMES,
  REVALIDATE, REVOKE, RIGHT, ROBUST, ROLE, ROLLBACK, ROLLUP, ROUTE, ROW, ROWS, RUN, SAMPLE, SCHEMA, SECOND, SEL, SELECT,
  SERIALIZE, SERIALIZEON, SESSION, SESSIONS, SET, SETS, SEVERITY, SHARE, SHOW, SKIP_, SLEEP, SMALLINT, SOME, SPOOL,
  STANDALONE, START, STAT, STATISTICS, STATS, STEP, SUBSTRING, SUMMARY, SYSTEM, TABLE, TABLES, TABLEWAIT, TEMPORARY,
  TENACITY, TEXT, THEN, THROUGH, THRU, TIES, TIME, TIMESTAMP, TITLE, TO, TOP, TRAILING, TRANSACTION, TRIGGER, TRIM,
  TRYCAST, TYPE, UC, ULTRA, UNBOUNDED, UNFORMAT, UNFORMATTED, UNICODE, UNION, UNIQUE, UNKNOWN, UPD, UPDATE, UPPERCASE,
  USE, USER, USING, VALUES, VAR, VARBYTE, VARCHAR, VARDATE, VARGRAPHIC, VARIABLE, VARTEXT, VARYING, VERSION, VERSIONS,
  VIEW, VOLATILE, WHEN, WHERE, WITH, WORK, WORKTABLES, WRITE, YEAR, YES, ZONE
}

Word: WordStart (WordStart | [0-9])*;
// `_LATIN` or `_UNICODE` before a string. Like a keyword, it starts as a Word.
Introducer: '_' [A-Z]+;
// So does Parallel Transporter's `$INSERT`.
GeneratedInsert: '$INSERT';
Variable: '@' '@'? [a-zA-Z0-9_$#]+;
QuotedName: DoubleQuoted;
HexString: '\'' [0-9a-fA-F]* '\'' [xX] ([bBcC] [fFvV]? | [iI] [1248]? | [nN])?;
String: SingleQuoted;
Digits: [0-9]+;
Fraction: ([0-9]+ '.' [0-9]* | '.' [0-9]+) (Exponent | ShownExponent)? | [0-9]+ Exponent;

DotStar: '.' Blank* '*';
Concatenation: '||' | '!!';
Inequality: '<>' | '!=' | '^=' | '~=' | [nN] [oO] [tT] '=';
LeftParenthesis: '(';
RightParenthesis: ')';
LeftBracket: '[';
RightBracket: ']';
Comma: ',';
Period: '.';
Colon: ':';
Semicolon: ';';
Plus: '+';
Dash: '-';
Star: '*';
Slash: '/';
DoubleStar: '**';
Equals: '=';
Less: '<';
LessOrEqual: '<=';
Greater: '>';
GreaterOrEqual: '>=';

Blanks: Blank+ -> skip;
Stray: .;

fragment Blank: [ \t\r\n\f\u000B];
// The two control characters enclose the placeholder of a variable that is left to run time.
fragment WordStart: [a-zA-Z_$#\u0080-\u00FF\u0001\u0002];
fragment Exponent: [eE] [+\-]? [0-9]+;
// SHOW TABLE prints a blank for the plus sign.
fragment ShownExponent: 'E ' [0-9] [0-9] [0-9];
fragment SingleQuoted: '\'' (~'\'' | '\'\'')* '\'';
fragment DoubleQuoted: '"' (~'"' | '""')* '"';

// A file's name, bare or quoted.
mode FileId;
FileIdBlanks: Blank+ -> skip;
FileIdEquals: [=] -> type(Equals);
Path: (SingleQuoted | DoubleQuoted | ~[ \t\r\n\f\u000B'"=] ~[ \t\r\n\f\u000B]*) -> mode(DEFAULT_MODE);
FileIdStray: . -> type(Stray), mode(DEFAULT_MODE);

// The same in BTEQ, where a comma ends a bare one.
mode BteqFileId;
BteqFileIdBlanks: Blank+ -> skip;
BteqFileIdEquals: [=] -> type(Equals);
BteqPath: (SingleQuoted | DoubleQuoted | ~[ \t\r\n\f\u000B'"=,] ~[ \t\r\n\f\u000B,]*) -> type(Path), mode(DEFAULT_MODE);
BteqFileIdStray: . -> type(Stray), mode(DEFAULT_MODE);

// The rest of the command as it is: the text of LOGON, LOGDATA and OS.
mode RestOfCommand;
RestBlanks: Blank+ -> skip;
RawText: ~[ \t\r\n\f\u000B] [\u0000-\u00FF]*;

// What USING passes to an INMOD routine.
mode RoutineParameters;
ParameterBlanks: Blank+ -> skip;
Parameters: '(' (SingleQuoted | DoubleQuoted | ~[)'"])* ')' -> type(RawText), mode(DEFAULT_MODE);
ParameterStray: . -> type(Stray), mode(DEFAULT_MODE);
