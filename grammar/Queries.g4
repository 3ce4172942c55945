// SELECT, INSERT, UPDATE and DELETE.
parser grammar Queries;

locking
  : (LOCKING | LOCK) (ROW | (TABLE | VIEW | DATABASE)? objectName) (FOR | IN)?
    (ACCESS | READ | SHARE | WRITE | EXCLUSIVE) MODE? NOWAIT?
  ;

query: queryTerm setOperation* orderBy?;
// Where a value or a table could stand too. It starts with SELECT, so one token tells them apart.
subquery: select setOperation* orderBy?;
queryTerm: select | '(' query ')';
setOperation: (UNION | INTERSECT | EXCEPT | MINUS) ALL? queryTerm;
orderBy: ORDER BY orderItem (',' orderItem)*;
orderItem: expression (ASC | DESC)?;

select
  : (SELECT | SEL) (DISTINCT | ALL)? (TOP Digits)? selectItem (',' selectItem)*
    (FROM tableList)? (where | groupBy | having)*
  ;
groupBy: GROUP BY expression (',' expression)*;
having: HAVING expression;
selectItem: '*' | objectName DotStar | expression alias?;
alias: AS word | name;
where: WHERE expression;

tableList: tableReference (',' tableReference)*;
tableReference: tablePrimary join*;
tablePrimary: objectName alias? | '(' (subquery ')' alias nameList? | tableReference ')');
join: (INNER | (LEFT | RIGHT | FULL) OUTER?)? JOIN tablePrimary ON expression | CROSS JOIN tablePrimary;

// The first list holds columns if more follows it; otherwise it holds values, or `column = value` pairs.
insert
  : (INSERT | INS) INTO? objectName
    ( DotStar
    | DEFAULT VALUES
    | VALUES values = valueList
    | query
    | first = valueList (VALUES values = valueList | query)? )
  ;
valueList: '(' listedValue (',' listedValue)* ')';
listedValue: expression?;

update
  : (UPDATE | UPD) objectName alias? (FROM tableList)? SET assignment (',' assignment)* (where | ALL)? (ELSE insert)?
  ;
assignment: name '=' expression;

deletion: (DELETE | DEL) (FROM tableList | objectName alias? (FROM tableList)?) (where | ALL)?;
