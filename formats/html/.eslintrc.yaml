root: true
extends: eslint:recommended
env: {browser: true, es6: true}
parserOptions: {ecmaVersion: 2019}
rules:
  # The files become one script, so names cross between them; tsc checks those.
  no-undef: off
  no-unused-vars: [error, {vars: local}]
  no-restricted-properties: [error, {property: innerHTML}, {property: outerHTML}, {property: insertAdjacentHTML}]
  eqeqeq: error
  no-var: error
  prefer-const: error
  indent: [error, tab]
  quotes: [error, double]
  semi: error
  max-len: [error, {code: 120, tabWidth: 4}]
  max-lines-per-function: [error, 80]
