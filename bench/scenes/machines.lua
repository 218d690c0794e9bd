-- The three machines, for LuaJIT. Each gives a function that takes one step of one agent, and one that makes an agent.
-- The world is reached through the FFI, which the JIT compiles as a plain call.
local ffi = require("ffi")
local abs, min, max, sqrt = math.abs, math.min, math.max, math.sqrt

---@alias Agent table<string, number>
---@alias Machine fun(id: integer): Agent
---@alias Step fun(agent: Agent, step: integer)

local machines = {}

---@return Machine, Step
function machines.guards()
  return function(id)
    return { state = 0, phase = id % 64, served = 0, load = 0 }
  end, function(a, step)
    local state, phase, served, load = a.state, a.phase, a.served, a.load
    if step == 0 then
      state = 0
    elseif state == 0 then
      if phase == 63 and served > 5 or step % 500 == 499 and load < 1 then
        state = 3
      elseif load > 6 and phase < 32 or load > 9 then
        state = 2
      elseif phase > 20 and phase < 24 and load < 8 or phase == 50 and served % 3 == 0 then
        state = 1
      end
    elseif state == 1 then
      if load > 10 or load > 7 and phase % 8 == 0 then
        state = 2
      elseif phase == 1 and served % 7 == 6 and load > 2 then
        state = 3
      elseif phase > 56 and served % 2 == 0 or phase < 4 and served % 2 == 1 then
        state, a.served = 0, served + 1
      end
    elseif state == 2 then
      if load < 2 and phase == 13 then
        state = 1
      elseif load < 0.5 or load < 3 and phase > 60 then
        state = 0
      end
    elseif load > 4 and phase < 8 then
      state = 2
    elseif phase == 30 or phase == 31 and served % 2 == 0 then
      state = 0
    end
    if state == 1 then
      a.load = load + 0.125
    elseif state == 2 then
      a.load = load - 0.25
    end
    a.state, a.phase = state, (phase + 7) % 64
  end
end

---@param desk lightuserdata
---@param ... lightuserdata
---@return Machine, Step
function machines.neighbours(desk, ...)
  local ground, given = ffi.cast("void *", desk), { ... }
  local count = ffi.cast("uint32_t (*)(void *, uint32_t, double)", given[1])
  local neighbours = ffi.cast("const uint32_t *(*)(void *, uint32_t, double)", given[2])
  local position = ffi.cast("const double *(*)(void *, uint32_t)", given[3])
  return function(id)
    return { state = 0, slot = id - 1, unease = 0 }
  end, function(a, step)
    if step > 0 and a.state == 0 then
      a.state = count(ground, a.slot, 2.5) > 19 and 1 or 0
    elseif step > 0 and count(ground, a.slot, 1.2) < 5 then
      a.state = 0
    end
    local own = position(ground, a.slot)
    local x, y, push_x, push_y, list = own[0], own[1], 0.0, 0.0, neighbours(ground, a.slot, 1.6)
    for i = 1, list[0] do
      local other = position(ground, list[i])
      push_x, push_y = push_x + (x - other[0]), push_y + (y - other[1])
    end
    a.unease = (a.unease + 0.25 * a.state) * 0.5 + sqrt(push_x * push_x + push_y * push_y)
  end
end

---@return Machine, Step
function machines.arithmetic()
  return function(id)
    return { state = 0, noise = id, energy = 1, anger = 0, patience = 0.5, x = 0, y = 0 }
  end, function(a, step)
    local state, energy, anger, patience, x, y = a.state, a.energy, a.anger, a.patience, a.x, a.y
    if step == 0 then
      state = 0
    elseif state == 0 then
      state = (anger > 0.3 and energy > 0.5 or a.noise % 97 == 0) and 1 or 0
    elseif state == 1 then
      if anger * energy > 0.5 or patience < 0.1 then
        state = 2
      elseif patience > 0.8 and anger < 0.4 or energy < 0.3 then
        state = 0
      end
    elseif state == 2 then
      state = (energy < 0.2 or anger < 0.2) and 3 or 2
    elseif energy > 0.7 and x * x + y * y < 1 then
      state = 0
    end
    if state == 0 then
      energy, anger = min(1, energy + 0.02), anger * 0.95 + 0.04 * (1 - patience)
    elseif state == 1 then
      energy, anger = energy - 0.005, anger + (0.03 * (1 - patience) + 0.01 * abs(x))
    elseif state == 2 then
      for i = 1, 4 do
        energy = energy - 0.01 * anger / i
      end
      anger = anger * 0.99
    else
      energy, anger = energy + 0.03 * (1 - energy), anger * 0.8
    end
    -- The product needs 64 bits.
    local noise = tonumber((ffi.cast("int64_t", a.noise) * 1103515245 + 12345) % 2147483648) or 0
    local push = noise / 2147483648 - 0.5
    x, y = x * 0.9 + push * 0.1, y * 0.9 + (energy - anger) * 0.1
    a.patience = max(0, min(1, patience + 0.02 * push - 0.01 * anger * sqrt(x * x + y * y) + 0.002))
    a.state, a.noise, a.energy, a.anger, a.x, a.y = state, noise, energy, anger, x, y
  end
end

---@param name string
---@param size integer
---@param variable string
---@return fun(step: integer) take_step, fun(): number sum
return function(name, size, variable, ...)
  local make, decide = machines[name](...)
  local agents = {}
  for id = 1, size do
    agents[id] = make(id)
  end
  return function(step)
    for id = 1, size do
      decide(agents[id], step)
    end
  end, function()
    local sum = 0
    for id = 1, size do
      sum = sum + agents[id][variable]
    end
    return sum
  end
end
