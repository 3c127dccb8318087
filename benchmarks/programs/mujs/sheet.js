// A spreadsheet: it parses formulas into closures, recalculates after each edit,
// and reports through sorting and JSON.

var seed = 1;
function random(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

var operators = {
  "+": function (a, b) { return a + b; },
  "-": function (a, b) { return a - b; },
  "*": function (a, b) { return (a * b) % 1000; }
};

function Sheet() {
  this.formulas = {};
  this.values = {};
}

Sheet.prototype.value = function (name) {
  if (!(name in this.values))
    this.values[name] = this.formulas[name](this);
  return this.values[name];
};

Sheet.prototype.set = function (name, text) {
  var tokens = text.match(/\w+|[-+*()]/g);
  function operand() {
    var token = tokens.shift();
    if (token === "(")
      return expression();
    if (isNaN(token))
      return function (sheet) { return sheet.value(token); };
    return function () { return Number(token); };
  }
  function expression() {
    var left = operand(), apply = operators[tokens.shift()];
    if (!apply)
      return left;
    var right = expression();
    return function (sheet) { return apply(left(sheet), right(sheet)); };
  }
  this.formulas[name] = expression();
  this.values = {};
};

// A cell refers only to earlier ones.
function formula(row, depth) {
  if (depth === 0)
    return row && random(3) ? "A" + random(row) : String(random(100));
  var parts = [formula(row, depth - 1), "+-*".charAt(random(3)), formula(row, random(depth))];
  return "(" + parts.join(" ") + ")";
}

var sheet = new Sheet(), names = [], rows = 300;
for (var row = 0; row < rows; row++) {
  names.push("A" + row);
  sheet.set(names[row], formula(row, 3));
}

for (var edit = 0; edit < 64; edit++) {
  row = random(rows);
  sheet.set(names[row], formula(row, 3));
  var cells = names.map(function (name) {
    return { name: name, value: sheet.value(name) };
  });
  cells.sort(function (a, b) { return b.value - a.value || (a.name < b.name ? -1 : 1); });
  print(JSON.stringify(cells.slice(0, 5)));
}
