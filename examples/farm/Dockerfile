# Copy this file and Dockerfile.dockerignore into your project, beside its perdure.config.ts.
FROM node:24-slim
WORKDIR /srv/perdure

# Perdure's tarball must be in the project, and installed from there: npm install ./perdure-0.2.0.tgz
COPY package.json package-lock.json perdure-*.tgz ./
RUN npm ci --omit=dev && npm cache clean --force
COPY . .

USER node
ENV PERDURE_BIND=0.0.0.0 PERDURE_HOME=/home/node/.perdure
EXPOSE 4700 4701

# Node.js is the first process, so it gets the SIGTERM that drains a host.
ENTRYPOINT ["node", "node_modules/perdure/dist/perdure.js"]
CMD ["host"]
