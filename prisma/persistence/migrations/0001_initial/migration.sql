-- CreateSchema
CREATE SCHEMA IF NOT EXISTS "perdure";

-- CreateEnum
CREATE TYPE "perdure"."status" AS ENUM ('active', 'idle', 'suspended', 'completed', 'cancelled', 'terminated');

-- CreateEnum
CREATE TYPE "perdure"."role" AS ENUM ('observer', 'operator', 'administrator');

-- CreateTable
CREATE TABLE "perdure"."migrations" (
    "name" TEXT NOT NULL,
    "checksum" TEXT NOT NULL,
    "applied_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "migrations_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "perdure"."farm" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "nudges" INTEGER NOT NULL DEFAULT 0,
    "auth_secret" TEXT,

    CONSTRAINT "farm_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."settings" (
    "scope" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "temporary" BOOLEAN NOT NULL DEFAULT false,
    "value" JSONB NOT NULL,
    "until" TIMESTAMPTZ(3),

    CONSTRAINT "settings_pkey" PRIMARY KEY ("scope","name","temporary")
);

-- CreateTable
CREATE TABLE "perdure"."services" (
    "name" TEXT NOT NULL,
    "site" TEXT NOT NULL,
    "application" TEXT NOT NULL,
    "is_open" BOOLEAN NOT NULL,

    CONSTRAINT "services_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "perdure"."service_versions" (
    "service" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "outline" JSON NOT NULL,
    "promoted" TEXT[],
    "published_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "service_versions_pkey" PRIMARY KEY ("service","version")
);

-- CreateTable
CREATE TABLE "perdure"."processes" (
    "id" UUID NOT NULL,
    "server" TEXT NOT NULL,
    "services" JSONB NOT NULL,
    "report" JSONB NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "lease_until" TIMESTAMPTZ(3) NOT NULL,
    "stopped" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "processes_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."host_requests" (
    "id" UUID NOT NULL,
    "process_id" UUID NOT NULL,
    "request" TEXT,
    "answer" TEXT,
    "deadline" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "host_requests_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."instances" (
    "id" UUID NOT NULL,
    "claim" UUID,
    "claimed_by" UUID,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,
    "wake_at" TIMESTAMPTZ(3),
    "status" "perdure"."status" NOT NULL,
    "version" INTEGER NOT NULL,
    "revision" INTEGER NOT NULL,
    "held" SMALLINT NOT NULL,
    "crashes" SMALLINT NOT NULL DEFAULT 0,
    "cancel_requested" BOOLEAN NOT NULL DEFAULT false,
    "service" TEXT NOT NULL,
    "server" TEXT NOT NULL,
    "waiting" TEXT[],
    "promoted" JSONB,
    "suspension" JSONB,
    "reason" TEXT,
    "state" TEXT NOT NULL,

    CONSTRAINT "instances_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."keys" (
    "instance_id" UUID NOT NULL,
    "value" TEXT NOT NULL,
    "service" TEXT NOT NULL,
    "name" TEXT NOT NULL,

    CONSTRAINT "keys_pkey" PRIMARY KEY ("value","service","name")
);

-- CreateTable
CREATE TABLE "perdure"."answers" (
    "id" UUID NOT NULL,
    "request_hash" UUID NOT NULL,
    "claim" UUID,
    "claimed_by" UUID,
    "instance_id" UUID,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "reply" TEXT,

    CONSTRAINT "answers_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."status_deltas" (
    "service" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "status" "perdure"."status" NOT NULL,
    "server" TEXT,
    "delta" INTEGER NOT NULL
);

-- CreateTable
CREATE TABLE "perdure"."outbox" (
    "id" BIGSERIAL NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "entries" TEXT NOT NULL,

    CONSTRAINT "outbox_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."duties" (
    "name" TEXT NOT NULL,
    "memory" JSONB,

    CONSTRAINT "duties_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "perdure"."users" (
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "password_hash" TEXT,
    "subject" TEXT,
    "disabled" BOOLEAN NOT NULL DEFAULT false,
    "generation" INTEGER NOT NULL DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "users_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."grants" (
    "user_id" UUID NOT NULL,
    "scope" TEXT NOT NULL,
    "role" "perdure"."role" NOT NULL,

    CONSTRAINT "grants_pkey" PRIMARY KEY ("user_id","scope")
);

-- CreateTable
CREATE TABLE "perdure"."setup_links" (
    "hash" TEXT NOT NULL,
    "user_id" UUID,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "setup_links_pkey" PRIMARY KEY ("hash")
);

-- CreateTable
CREATE TABLE "perdure"."sign_in_attempts" (
    "id" BIGSERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "sign_in_attempts_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."tokens" (
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "role" "perdure"."role" NOT NULL,
    "scope" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expires_at" TIMESTAMPTZ(3),

    CONSTRAINT "tokens_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."application_keys" (
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "scope" TEXT NOT NULL,
    "operations" TEXT[],
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "application_keys_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."audit" (
    "id" SERIAL NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "actor" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "scope" TEXT NOT NULL,
    "target" TEXT,
    "reason" TEXT,
    "before" JSONB,
    "after" JSONB,

    CONSTRAINT "audit_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."bulk_commands" (
    "id" UUID NOT NULL,
    "command" TEXT NOT NULL,
    "version" INTEGER,
    "filter" JSONB NOT NULL,
    "scope" TEXT NOT NULL,
    "actor" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "per_second" INTEGER,
    "matched" INTEGER NOT NULL,
    "done" INTEGER NOT NULL DEFAULT 0,
    "skipped" INTEGER NOT NULL DEFAULT 0,
    "failed" INTEGER NOT NULL DEFAULT 0,
    "stopped" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "due_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finished_at" TIMESTAMPTZ(3),
    "cursor" UUID,

    CONSTRAINT "bulk_commands_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."bulk_targets" (
    "bulk_id" UUID NOT NULL,
    "instance_id" UUID NOT NULL,
    "process_id" UUID,
    "outcome" TEXT,
    "reason" TEXT,

    CONSTRAINT "bulk_targets_pkey" PRIMARY KEY ("bulk_id","instance_id")
);

-- CreateTable
CREATE TABLE "perdure"."saved_views" (
    "id" UUID NOT NULL,
    "scope" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "query" TEXT NOT NULL,
    "author" TEXT NOT NULL,

    CONSTRAINT "saved_views_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."alert_rules" (
    "id" UUID NOT NULL,
    "scope" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "threshold" DOUBLE PRECISION NOT NULL,
    "webhook" TEXT,

    CONSTRAINT "alert_rules_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."alerts" (
    "id" UUID NOT NULL,
    "rule_id" UUID NOT NULL,
    "summary" TEXT NOT NULL,
    "opened_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "cleared_at" TIMESTAMPTZ(3),

    CONSTRAINT "alerts_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."alert_notices" (
    "id" SERIAL NOT NULL,
    "alert_id" UUID NOT NULL,
    "state" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "due_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "last_error" TEXT,

    CONSTRAINT "alert_notices_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "perdure"."size_samples" (
    "database" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "bytes" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "size_samples_pkey" PRIMARY KEY ("database","at")
);

-- CreateIndex
CREATE INDEX "instances_by_status" ON "perdure"."instances"("service", "status", "id");

-- CreateIndex
CREATE INDEX "instances_by_update" ON "perdure"."instances"("updated_at");

-- CreateIndex
CREATE INDEX "instances_due" ON "perdure"."instances"("service", "version", "wake_at") WHERE (wake_at IS NOT NULL AND status <> 'suspended');

-- CreateIndex
CREATE INDEX "instances_promoted" ON "perdure"."instances" USING GIN ("promoted" jsonb_path_ops) WHERE (promoted IS NOT NULL);

-- CreateIndex
CREATE INDEX "keys_by_instance" ON "perdure"."keys"("instance_id");

-- CreateIndex
CREATE INDEX "answers_by_age" ON "perdure"."answers"("created_at");

-- CreateIndex
CREATE UNIQUE INDEX "users_name_key" ON "perdure"."users"("name");

-- CreateIndex
CREATE UNIQUE INDEX "users_subject_key" ON "perdure"."users"("subject");

-- CreateIndex
CREATE INDEX "sign_in_attempts_name_at_idx" ON "perdure"."sign_in_attempts"("name", "at");

-- CreateIndex
CREATE UNIQUE INDEX "tokens_hash_key" ON "perdure"."tokens"("hash");

-- CreateIndex
CREATE UNIQUE INDEX "application_keys_hash_key" ON "perdure"."application_keys"("hash");

-- CreateIndex
CREATE INDEX "audit_target_id_idx" ON "perdure"."audit"("target", "id");

-- CreateIndex
CREATE INDEX "audit_action_id_idx" ON "perdure"."audit"("action", "id");

-- CreateIndex
CREATE UNIQUE INDEX "saved_views_scope_name_key" ON "perdure"."saved_views"("scope", "name");

-- CreateIndex
CREATE INDEX "alerts_rule_id_cleared_at_idx" ON "perdure"."alerts"("rule_id", "cleared_at");

-- AddForeignKey
ALTER TABLE "perdure"."service_versions" ADD CONSTRAINT "service_versions_service_fkey" FOREIGN KEY ("service") REFERENCES "perdure"."services"("name") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "perdure"."grants" ADD CONSTRAINT "grants_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "perdure"."users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "perdure"."setup_links" ADD CONSTRAINT "setup_links_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "perdure"."users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "perdure"."alerts" ADD CONSTRAINT "alerts_rule_id_fkey" FOREIGN KEY ("rule_id") REFERENCES "perdure"."alert_rules"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "perdure"."alert_notices" ADD CONSTRAINT "alert_notices_alert_id_fkey" FOREIGN KEY ("alert_id") REFERENCES "perdure"."alerts"("id") ON DELETE CASCADE ON UPDATE CASCADE;
