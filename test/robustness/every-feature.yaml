x-write: &write
  kind: consequential
  write: { preview: "Book {flights[].date} for {{{user_id}}}", report_args: [cabin] }
context: { user_id: string, role: string, limit: number, tags: list, org: object }
unruled: hold
checks:
  own:
    source: db
    query: |
      SELECT user_id, status -- the owner
      FROM bookings /* live */ WHERE id = %(value)s AND kind <> 'it''s'
    match: [{ column: user_id, ctx: user_id }]
tools:
  book:
    <<: *write
    let:
      user: { source: db, query: 'SELECT tier, "credit" FROM users WHERE id = :ctx.user_id' }
      total: 'sum(flights.map(f, f.price)) * (cabin == "first" ? 2 : 1.5)'
    policy:
      - total <= user[0].credit + ctx.limit
      - { expr: 'ctx.role not in ["guest"]', on_fail: block, message: Sign in first. }
    args:
      user_id:
        ground: { checks: [{ use: own, when: ctx.role != "admin", on_fail: hold }] }
      cabin: { type: string, policy: 'value in ["first", "economy"] or cabin.matches(r"^x\d+$")' }
      flights[].date:
        policy: timestamp(value) - now < duration("30d") && index < 5
        ground:
          checks:
            - source: api
              path: /flights/{value}?seat={flights[].seat}
              select: data.items
              not_found: empty
              match:
                - { rows: lte, value: 3 }
                - { column: meta.status, op: in, value: [open, 1, true] }
                - { column: leaves, op: gt, now: -2h }
                - expr: row.seats > size(rows) && has(row.gate)
      ids:
        optional: true
        policy: unique(ids) && ids.all(i, id, id.startsWith("a") || i == 0)
        ground:
          checks:
            - { source: db, query: "SELECT 1 FROM banned WHERE id IN %(ids)s", expect: absent }
  send:
    args:
      to: { policy: 'domain(to) == "example.com" && !(host("https://" + to) in ctx.tags)' }
      count:
        type: integer
        policy: >-
          0 < count <= {"a": 10, "b": 0x20}[ctx.role]
          && "%d".format([count % 3]) != string(-ctx.org.size)
      file: { policy: "under(file, '/srv') || args.file == null" }
  look: { kind: read }
