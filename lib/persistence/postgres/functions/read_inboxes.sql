-- The entries that each query asks for. Those beyond its `most_bytes` come without their content.
create or replace function perdure.read_inboxes(batch json)
returns table (n int, "position" int, kind text, at float, "isEarly" boolean, bytes int, content text)
language plpgsql stable
set plan_cache_mode = force_generic_plan
set enable_seqscan = off
set jit = off
as $$
#variable_conflict use_column
begin
  return query
  select q.n, e.*
  from json_to_recordset(batch) as q (n int, id uuid, after int, is_set_aside boolean, most int, most_bytes float),
  lateral (
    select position, kind, round(date_part('epoch', at) * 1000), is_early, octet_length(content),
           case when sum(octet_length(content)) over (order by position) <= q.most_bytes then content end
    from perdure.inbox
    where instance_id = q.id and position > q.after and is_set_aside = q.is_set_aside order by position limit q.most
  ) e;
end
$$;
