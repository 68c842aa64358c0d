-- Each run of three characters in a text, as a number. An index is built on this, so its results must never change.
create or replace function perdure.trigrams(whole text) returns int[]
language plpgsql immutable parallel safe
as $$
declare
  runs int[] := '{}';
  run bigint := 0;
  count int := 0;
  letter text;
begin
  foreach letter in array string_to_array(whole, null) loop
    run := (run * 1024 + ascii(letter) % 1024) % 1073741824;
    count := count + 1;
    if count >= 3 then
      runs[count - 2] := run;
    end if;
  end loop;
  return runs;
end
$$;
