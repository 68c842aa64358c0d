-- Names are compared as bytes, which is faster and the same under every locale.
alter table perdure_tracking.entries alter service type text collate "C";

-- Room on each page for the many updates of the current buckets.
alter table perdure_tracking.rollups set (fillfactor = 70);
