-- CreateSchema
CREATE SCHEMA IF NOT EXISTS "perdure_tracking";

-- CreateTable
CREATE TABLE "perdure_tracking"."migrations" (
    "name" TEXT NOT NULL,
    "checksum" TEXT NOT NULL,
    "applied_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "migrations_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "perdure_tracking"."entries" (
    "id" UUID NOT NULL,
    "instance_id" UUID,
    "trace_id" UUID,
    "types" INTEGER NOT NULL,
    "service" TEXT NOT NULL,
    "server" TEXT NOT NULL,
    "variables" JSONB,
    "records" TEXT NOT NULL,

    CONSTRAINT "entries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure_tracking"."rollups" (
    "grain" INTEGER NOT NULL,
    "type" TEXT NOT NULL,
    "bucket" TIMESTAMPTZ(3) NOT NULL,
    "service" TEXT NOT NULL,
    "server" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "count" DOUBLE PRECISION NOT NULL,
    "duration" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "rollups_pkey" PRIMARY KEY ("grain","type","bucket","service","server","subject")
);

-- CreateIndex
CREATE INDEX "entries_by_instance" ON "perdure_tracking"."entries"("instance_id", "id");

-- CreateIndex
CREATE INDEX "entries_by_service" ON "perdure_tracking"."entries"("service", "id");

-- CreateIndex
CREATE INDEX "entries_rare" ON "perdure_tracking"."entries"("id") WHERE ((types & 65535) <> 0);

-- CreateIndex
CREATE INDEX "entries_rare_by_instance" ON "perdure_tracking"."entries"("instance_id", "id") WHERE ((types & 65535) <> 0);

-- CreateIndex
CREATE INDEX "entries_by_trace" ON "perdure_tracking"."entries"("trace_id") WHERE (trace_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "entries_by_variable" ON "perdure_tracking"."entries" USING GIN ("variables" jsonb_path_ops) WHERE (variables IS NOT NULL);
