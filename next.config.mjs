/** @type {import('next').NextConfig} */
export default {
  agentRules: false,
  poweredByHeader: false,
  images: { unoptimized: true },
  // `npm run typecheck` does it, once for the whole project.
  typescript: { ignoreBuildErrors: true },
  // Bundled, because npm leaves out of a package the links through which the build would reach them.
  transpilePackages: ['pg', '@prisma/client'],
};
