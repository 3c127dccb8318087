# Sums up a feed of events for each of their actors.
map(select(.type != "fork") | .owner = (.repository.name | split("/")[0]))
| group_by(.actor.login)
| map({
    login: .[0].actor.login,
    events: (reduce .[].type as $type ({}; .[$type] += 1)),
    owners: (map(.owner) | unique),
    labels: (map(.labels[]) | unique | join(", ")),
    lines: ([.[].commits[].lines] | add // 0),
    log: [.[] | .id as $id | .commits[] | "#\($id): \(.message)"]
  })
| sort_by(-.lines)
