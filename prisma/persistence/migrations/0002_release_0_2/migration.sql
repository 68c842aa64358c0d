-- AlterTable
ALTER TABLE "perdure"."alert_rules" ADD COLUMN     "is_deleted" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "perdure"."alerts" ADD COLUMN     "watched" JSONB NOT NULL DEFAULT '{}';

-- AlterTable
ALTER TABLE "perdure"."application_keys" ADD COLUMN     "created_by" TEXT NOT NULL DEFAULT '';

-- AlterTable
ALTER TABLE "perdure"."audit" ADD COLUMN     "undo" JSONB;

-- AlterTable
ALTER TABLE "perdure"."bulk_commands" ADD COLUMN     "activity" TEXT,
ADD COLUMN     "dry_run" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "variables" JSONB;

-- AlterTable
ALTER TABLE "perdure"."duties" DROP COLUMN "memory";

-- AlterTable
ALTER TABLE "perdure"."farm" ADD COLUMN     "console_url" TEXT,
ADD COLUMN     "encryption_keys" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "local_console_url" TEXT,
ADD COLUMN     "tracking_address" TEXT;

-- AlterTable
ALTER TABLE "perdure"."grants" DROP CONSTRAINT "grants_pkey",
ADD COLUMN     "from_groups" BOOLEAN NOT NULL DEFAULT false,
ADD CONSTRAINT "grants_pkey" PRIMARY KEY ("user_id", "scope", "from_groups");

-- AlterTable
ALTER TABLE "perdure"."host_requests" DROP COLUMN "process_id",
ADD COLUMN     "process_ids" UUID[];

-- AlterTable
ALTER TABLE "perdure"."instances" ADD COLUMN     "arrivals" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "parent_id" UUID,
ADD COLUMN     "set_aside" SMALLINT NOT NULL DEFAULT 0,
ADD COLUMN     "title" TEXT;

-- AlterTable
ALTER TABLE "perdure"."processes" ADD COLUMN     "shapes" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- AlterTable
ALTER TABLE "perdure"."service_versions" DROP COLUMN "fingerprint",
ADD COLUMN     "limits" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- AlterTable
ALTER TABLE "perdure"."setup_links" ADD COLUMN     "generation" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "issuer_id" UUID,
ADD COLUMN     "token_id" UUID;

-- AlterTable
ALTER TABLE "perdure"."tokens" ADD COLUMN     "created_by" TEXT NOT NULL DEFAULT '',
ADD COLUMN     "owner_id" UUID;

-- AlterTable
ALTER TABLE "perdure"."users" ADD COLUMN     "groups" TEXT[] DEFAULT ARRAY[]::TEXT[],
ADD COLUMN     "groups_problem" TEXT,
ADD COLUMN     "signed_in_at" TIMESTAMPTZ(3);

-- CreateTable
CREATE TABLE "perdure"."shapes" (
    "service" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "id" TEXT NOT NULL,
    "content" TEXT NOT NULL,
    "added_at" TIMESTAMPTZ(6) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "shapes_pkey" PRIMARY KEY ("service","version","id")
);

-- CreateTable
CREATE TABLE "perdure"."state_changes" (
    "instance_id" UUID NOT NULL,
    "position" INTEGER NOT NULL,
    "revision" INTEGER,
    "content" TEXT NOT NULL,
    "records" TEXT,

    CONSTRAINT "state_changes_pkey" PRIMARY KEY ("instance_id","position")
);

-- CreateTable
CREATE TABLE "perdure"."inbox" (
    "instance_id" UUID NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "position" INTEGER NOT NULL,
    "is_early" BOOLEAN NOT NULL DEFAULT false,
    "is_set_aside" BOOLEAN NOT NULL DEFAULT false,
    "kind" TEXT NOT NULL,
    "content" TEXT NOT NULL,

    CONSTRAINT "inbox_pkey" PRIMARY KEY ("instance_id","position")
);

-- CreateTable
CREATE TABLE "perdure"."limits" (
    "name" TEXT NOT NULL,
    "declared" JSONB NOT NULL,
    "changed" JSONB,
    "declared_by" UUID NOT NULL,
    "pause" JSONB,
    "ledger" JSON NOT NULL DEFAULT '{}',
    "revision" INTEGER NOT NULL DEFAULT 1,

    CONSTRAINT "limits_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "perdure"."limit_waits" (
    "instance_id" UUID NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "count" INTEGER NOT NULL,
    "version" INTEGER NOT NULL,
    "is_suspended" BOOLEAN NOT NULL,
    "service" TEXT NOT NULL,
    "limit_name" TEXT NOT NULL,

    CONSTRAINT "limit_waits_pkey" PRIMARY KEY ("instance_id","limit_name")
);

-- CreateTable
CREATE TABLE "perdure"."schedules" (
    "service" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "state" JSON NOT NULL,

    CONSTRAINT "schedules_pkey" PRIMARY KEY ("service","name")
);

-- CreateTable
CREATE TABLE "perdure"."schedule_runs" (
    "id" UUID NOT NULL,
    "instance_id" UUID,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "last_due_at" TIMESTAMPTZ(3),
    "count" INTEGER,
    "service" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "cause" TEXT NOT NULL,
    "outcome" TEXT NOT NULL,
    "asked_by" TEXT,
    "error" TEXT,

    CONSTRAINT "schedule_runs_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."tasks" (
    "id" UUID NOT NULL,
    "instance_id" UUID NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "closed_at" TIMESTAMPTZ(3),
    "service" TEXT NOT NULL,
    "activity" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "assignees" TEXT[],
    "taken_by" TEXT,
    "answered_by" TEXT,
    "shows" TEXT NOT NULL,
    "answer" TEXT,

    CONSTRAINT "tasks_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."task_assignees" (
    "id" UUID NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "assignee" TEXT NOT NULL,

    CONSTRAINT "task_assignees_pkey" PRIMARY KEY ("assignee","id")
);

-- CreateTable
CREATE TABLE "perdure"."known_assignees" (
    "assignee" TEXT NOT NULL,

    CONSTRAINT "known_assignees_pkey" PRIMARY KEY ("assignee")
);

-- CreateTable
CREATE TABLE "perdure"."terms" (
    "instance_id" UUID NOT NULL,
    "status" "perdure"."status" NOT NULL,
    "version" INTEGER NOT NULL,
    "field" TEXT NOT NULL,
    "number" DECIMAL NOT NULL,
    "text" TEXT NOT NULL,
    "service" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "perdure"."term_counts" (
    "status" "perdure"."status" NOT NULL,
    "version" INTEGER NOT NULL,
    "count" INTEGER NOT NULL,
    "field" TEXT NOT NULL,
    "text" TEXT NOT NULL,
    "service" TEXT NOT NULL,

    CONSTRAINT "term_counts_pkey" PRIMARY KEY ("field","service","version","status","text")
);

-- CreateTable
CREATE TABLE "perdure"."search_texts" (
    "instance_id" UUID NOT NULL,
    "text" TEXT NOT NULL,

    CONSTRAINT "search_texts_pkey" PRIMARY KEY ("instance_id")
);

-- CreateTable
CREATE TABLE "perdure"."term_progress" (
    "id" BOOLEAN NOT NULL DEFAULT true,
    "terms_until" TIMESTAMPTZ(3),

    CONSTRAINT "term_progress_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."sessions" (
    "id" UUID NOT NULL,
    "user_id" UUID NOT NULL,
    "generation" INTEGER NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "sessions_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."bulk_previews" (
    "id" UUID NOT NULL,
    "actor" TEXT NOT NULL,
    "filter" JSONB NOT NULL,
    "selection" JSONB NOT NULL,
    "matched" INTEGER NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "bulk_previews_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "limit_waits_in_order" ON "perdure"."limit_waits"("limit_name", "service", "version", "since", "instance_id") WHERE (NOT is_suspended);

-- CreateIndex
CREATE INDEX "schedule_runs_in_order" ON "perdure"."schedule_runs"("service", "name", "id");

-- CreateIndex
CREATE INDEX "schedule_runs_waiting" ON "perdure"."schedule_runs"("service", "name") WHERE (outcome = 'waiting');

-- CreateIndex
CREATE INDEX "schedule_runs_started" ON "perdure"."schedule_runs"("instance_id") WHERE (outcome = 'started');

-- CreateIndex
CREATE INDEX "tasks_by_instance" ON "perdure"."tasks"("instance_id");

-- CreateIndex
CREATE INDEX "tasks_open" ON "perdure"."tasks"("service", "id") WHERE (closed_at IS NULL);

-- CreateIndex
CREATE INDEX "tasks_open_by_due" ON "perdure"."tasks"("service", "due_at", "id") WHERE (closed_at IS NULL);

-- CreateIndex
CREATE INDEX "tasks_taken" ON "perdure"."tasks"("taken_by") WHERE (taken_by IS NOT NULL AND closed_at IS NULL);

-- CreateIndex
CREATE INDEX "tasks_answered" ON "perdure"."tasks"("answered_by", "closed_at", "id") WHERE (answered_by IS NOT NULL);

-- CreateIndex
CREATE INDEX "task_assignees_by_due" ON "perdure"."task_assignees"("assignee", "due_at", "id");

-- CreateIndex
CREATE INDEX "terms_in_order" ON "perdure"."terms"("field", "number", "text", "instance_id", "status", "version", "service");

-- CreateIndex
CREATE INDEX "terms_by_instance" ON "perdure"."terms"("instance_id");

-- CreateIndex
CREATE INDEX "instances_by_parent" ON "perdure"."instances"("parent_id", "id") WHERE (parent_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "instances_with_set_aside" ON "perdure"."instances"("service") WHERE (set_aside > 0);

-- AddForeignKey
ALTER TABLE "perdure"."sessions" ADD CONSTRAINT "sessions_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "perdure"."users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "perdure"."setup_links" ADD CONSTRAINT "setup_links_issuer_id_fkey" FOREIGN KEY ("issuer_id") REFERENCES "perdure"."users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "perdure"."setup_links" ADD CONSTRAINT "setup_links_token_id_fkey" FOREIGN KEY ("token_id") REFERENCES "perdure"."tokens"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "perdure"."tokens" ADD CONSTRAINT "tokens_owner_id_fkey" FOREIGN KEY ("owner_id") REFERENCES "perdure"."users"("id") ON DELETE CASCADE ON UPDATE CASCADE;
