/* What Bacon adds to C++, as islands in a sea of balanced brackets. The input is the preprocessed
   tokens. The actions record how to turn each island into C++, which Clang then checks along with
   the sea; compiler/syntax/islands.hh has them, and the scanner. */

%require "3.8"
%language "c++"
%expect 0
%define api.namespace {bacon::syntax}
%define api.parser.class {Grammar}
%define api.location.type {Span}
%define parse.error custom
%locations
%parse-param {Scanner& scanner} {Islands& islands}

%code requires {
#include "syntax/tokens.hh"

namespace bacon::syntax {
class Islands;
class Scanner;
}
}

%code {
#include "syntax/islands.hh"

#define yylex(value, span) scanner.next(*(span))
}

%token KERNEL "kernel"
%token SETUP "SETUP:"
%token BODY "BODY:"
%token RANGE "@range"
%token GROUP "@group"
%token REDUCE "@reduce"
%token GRADIENT "@gradient"
%token NAMESPACE /* `namespace` and its name, before a brace. */
%token CONTAINER /* A type such as `Array2D<float>`, before a name and its extents. */
%token BEFORE_HANDLE /* The comma in `Array<T> a[n], b = a;`. */
%token BEFORE_CONTAINER /* The comma in `Array<T> b = a, c[n];`. */
%token NAME
%token OTHER
%token SKIPPED /* The rest of a kernel or another declaration, after an error in it. */

%%

declarations
  : %empty
  | declarations declaration
  | declarations error SKIPPED                  { islands.abandon_declaration(@3); yyerrok; }
  ;

declaration
  : header ';'                                  { islands.declaration(@header, @$); }
  | header block                                { islands.definition(@header, @$); }
  | header namespace_start declarations '}'     { islands.close_namespace(@$); }
  | header "kernel" header[signature] sections  { islands.kernel(@2, @signature, @$); }
  | header "@gradient" header[target] ';'       { islands.gradient(@2, @target, @$); }
  ;

namespace_start
  : NAMESPACE '{'                               { islands.open_namespace(@2); }
  ;

header
  : %empty
  | header term
  ;

/* Kernels. */

sections
  : kernel_start setup body range group items '}'
  | kernel_start setup '}'
  | kernel_start error SKIPPED                  { yyerrok; }
  ;

kernel_start
  : '{'                                         { islands.open_kernel(@1); }
  ;

setup
  : items                                       { islands.unlabelled(@items); }
  | "SETUP:" items                              { islands.label(@1); }
  ;

body
  : "BODY:"                                     { islands.open_body(@1); }
  ;

range
  : "@range" subscript ';'                      { islands.launch_shape(@1, @subscript); }
  ;

group
  : %empty
  | "@group" subscript ';'                      { islands.launch_shape(@1, @subscript); }
  ;

/* Statements, in kernels and in helpers. */

block
  : '{' items '}'
  ;

items
  : %empty
  | items item
  ;

item
  : term
  | block
  | ';'
  | containers ';'
  | containers BEFORE_HANDLE
  | "@reduce"                                   { islands.reduction(@1); }
  | step_shape block                            { islands.step(@step_shape); }
  ;

step_shape
  : step_range
  | step_range "@group" subscript               { islands.launch_shape(@2, @subscript); }
  ;

step_range
  : "@range" subscript                          { islands.launch_shape(@1, @subscript); }
  ;

containers
  : CONTAINER NAME subscript                    { islands.container(@1, @subscript); }
  | containers ',' NAME subscript               { islands.container(@1, @subscript); }
  ;

term
  : NAME
  | OTHER
  | ','
  | BEFORE_CONTAINER NAME subscript             { islands.container(scanner.type_before(@1), @subscript); }
  | '(' items ')'
  | subscript
  ;

subscript
  : '[' items ']'
  ;
