-- An instance's state with its changes. If that has more than `largest` bytes it is withheld, and only its size is returned.
-- PostgreSQL makes it a part of the statement that calls it, so both read at the same moment.
create or replace function perdure.state_of(own_id uuid, whole text, largest int)
returns table (state text, withheld_bytes int)
language sql stable
as $$
  select case when bytes > largest then null
              when count = 0 then whole
              else whole || (select string_agg(e'\n' || content, '' order by position) from perdure.state_changes where instance_id = own_id)
         end,
         case when bytes > largest then bytes end
  from (
    select count(*), (octet_length(whole) + coalesce(sum(octet_length(content) + 1), 0))::int as bytes
    from perdure.state_changes where instance_id = own_id
  ) measured
$$;
