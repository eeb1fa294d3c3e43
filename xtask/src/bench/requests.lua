-- Sends the requests in a file round and round. Each is its length on a line, then its bytes.
local requests, unique, sent, run = {}, false, 0, ""

function init(arguments)
  local file = assert(io.open(arguments[1], "rb"))
  for length in file:lines() do
    requests[#requests + 1] = file:read(tonumber(length))
  end
  unique, run = requests[1]:find("@unique-mark@", 1, true), arguments[2]
end

function request()
  sent = sent + 1
  local next = requests[sent % #requests + 1]
  if unique then
    -- As long as the mark, so that Content-Length still holds.
    return (next:gsub("@unique%-mark@", string.format("%05d%08d", run, sent)))
  end
  return next
end

function done(summary, latency)
  local failed = summary.errors
  local errors = failed.connect + failed.read + failed.write + failed.status + failed.timeout
  io.write(string.format("result %d %d %d %d\n", summary.requests, errors, summary.duration, latency:percentile(99)))
end
