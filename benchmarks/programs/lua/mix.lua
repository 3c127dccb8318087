-- What Lua is embedded for: objects, tables, strings, callbacks, coroutines,
-- errors and compiling small scripts, with the collector running throughout.

local seed = 1
local function random(limit)
  seed = (seed * 1103515245 + 12345) % 2147483648
  return seed // 65536 % limit + 1
end

local Vector = {}
Vector.__index = Vector
local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
function Vector:scaled(factor) return vector(self.x * factor, self.y * factor) end
function Vector:length() return math.sqrt(self.x * self.x + self.y * self.y) end

local function simulate(steps)
  local bodies = {}
  for i = 1, 100 do
    bodies[i] = { place = vector(random(99), random(99)), speed = vector(0, 1) }
  end
  for _ = 1, steps do
    for _, body in ipairs(bodies) do
      body.speed = body.speed + body.place:scaled(-1 / (1 + body.place:length()))
      body.place = body.place + body.speed:scaled(0.1)
    end
  end
  return string.format("%.6f", bodies[1].place:length())
end

local function index(count)
  local words = {}
  for i = 1, count do
    words[i] = string.char(96 + random(26), 96 + random(26)) .. random(9)
  end
  local text = table.concat(words, " "):gsub("[aeiou]", string.upper)
  local seen, ranking = {}, {}
  for word in text:gmatch("%w+") do seen[word] = (seen[word] or 0) + 1 end
  for word in pairs(seen) do ranking[#ranking + 1] = word end
  table.sort(ranking, function(a, b)
    return seen[a] > seen[b] or seen[a] == seen[b] and a < b
  end)
  return table.concat(ranking, ",", 1, 5)
end

local function tree(depth)
  if depth == 0 then return { value = random(1000) } end
  return { left = tree(depth - 1), right = tree(depth - 1) }
end

local function walk(node)
  if node.value then return coroutine.yield(node.value) end
  walk(node.left)
  walk(node.right)
end

local function traverse(depth)
  local total = 0
  for value in coroutine.wrap(function() walk(tree(depth)) end) do
    local ok = pcall(assert, value % 16 ~= 0, "rejected")
    total = total + (ok and value or 0)
  end
  return total
end

local function sieve(limit)
  local composite, count = {}, 0
  for i = 1, limit do composite[i] = false end
  for i = 2, limit do
    if not composite[i] then
      count = count + 1
      for multiple = i * i, limit, i do composite[multiple] = true end
    end
  end
  return count
end

local function configure(count)
  local total = 0
  for i = 1, count do
    local script = ("local t = { width = %d, name = 'w%d' } "
      .. "if t.width > 50 then return t.width // 2 end return #t.name")
    total = total + load(script:format(random(99), i))()
  end
  return total
end

for _ = 1, 4 do
  print(simulate(100), index(15000), traverse(13), sieve(150000), configure(1200))
end
