// The public names of the official `@webhooks-cc/sdk` 1.19.

const words = (text) => text.trim().split(/\s+/);

/** Values, by subpath. The root also has those of `/email` and `/schema`. */
export const EXPORTS = {
  "": words(`
    WebhooksCC SandboxClient PendingConnection WebhookFlowBuilder AgentCredentialStore
    agentCredentialsPath WebhooksCCError ApiError UnauthorizedError NotFoundError RateLimitError
    TimeoutError WebhookVerificationError AgentAuthError SandboxError PowError AgentRegisterError
    discoverAgentAuth registerServiceAuth exchangeAgentAssertion startAgentClaim solveChallenge
    MAX_POW_WORK_BITS registerAnonymous registerWithEmail confirmEmailOtp registerWithIdJag
    pollClaim waitForClaim parseDuration parseSSE buildTemplateSendOptions matchMethod matchHeader
    matchQueryParam matchPath matchBodyPath matchBodySubset matchContentType matchAll matchAny
    matchVerified matchUnverified matchJsonField matchEmail isEmailRequest verifyForwardedEmail
    verifyForwardedRequest verifyForwardedJson verifyRelayedRequest REQUEST_RECEIVED diffRequests
    parseJsonBody parseFormBody parseBody extractJsonField detectWebhookInfo detectWebhookProvider
    validateMockResponse validateResponseRules validateDestinationInput MOCK_RESPONSE_STATUS_MIN
    MOCK_RESPONSE_STATUS_MAX MOCK_RESPONSE_DELAY_MIN MOCK_RESPONSE_DELAY_MAX MAX_RESPONSE_RULES
    MAX_CONDITIONS_PER_RULE MAX_CONDITIONS MAX_CONDITION_VALUE_LEN MAX_CONDITION_NAME_LEN
    MAX_CONDITION_PATH_LEN MAX_RULE_NAME_LEN MAX_GLOB_PATTERN_LEN MAX_PATTERN_CHARS
    evaluateCondition evaluateConditions conditionIssues conditionsIssues globMatch
    globToRegexSource nativeRegexTester parsePath walkPath valueToText parseStructuredBody
    CONDITION_FIELDS CONDITION_OPS SIGNATURE_STATES renderTemplate renderJsonTemplate
    TemplateTooLargeError parseTemplate parsePlaceholder hasPlaceholders responseTemplateMode
    unknownPlaceholders unknownJsonPlaceholders requestTemplateContext emailTemplateContext
    RESPONSE_TEMPLATE_ROOTS REQUEST_TEMPLATE_ROOTS EMAIL_TEMPLATE_ROOTS isStripeWebhook
    isGitHubWebhook isShopifyWebhook isSlackWebhook isTwilioWebhook isPaddleWebhook
    isLinearWebhook isDiscordWebhook isSendGridWebhook isClerkWebhook isVercelWebhook
    isGitLabWebhook isTypeformWebhook isStandardWebhook isMetaWebhook isLemonSqueezyWebhook
    isCoinbaseCommerceWebhook isRazorpayWebhook isCalWebhook isIntercomWebhook isTelegramWebhook
    isSquareWebhook isHubSpotWebhook isMailgunWebhook isCalendlyWebhook isMuxWebhook
    isSentryWebhook isBitbucketWebhook isDocuSignWebhook isAdyenWebhook isPayPalWebhook
    isPlaidWebhook isResendWebhook isWorkOSWebhook`),
  "/email": words(`
    extractCode extractLink emailAddress isValidEmailTag emailFieldIssues DEFAULT_EMAIL_DOMAIN
    INBOUND_EMAIL_FORMATS extractFromEmail htmlToText buildEmailJson parseReply replyText
    extractEmailFields inboundEmailPayload renderInboundEmail emailHeaderList isInboundEmailFormat
    EMAIL_RECEIVED EMAIL_FIELD_SOURCES INBOUND_EMAIL_FORMAT_NAMES MAX_EMAIL_FIELDS
    MAX_EMAIL_FIELD_PATTERN_CHARS MAX_EMAIL_FIELD_TEXT_CHARS MAX_EMAIL_FIELD_VALUE_CHARS`),
  "/schema": words(`
    generatePayloadSchema generateRequestSchema payloadSample PAYLOAD_SCHEMA_FORMATS`),
  "/testing": words(`
    withEndpoint withEphemeralEndpoint captureDuring captureEmailDuring assertRequest`),
};

/** Members of classes and their objects. */
export const MEMBERS = {
  WebhooksCC: words(`
    sandbox connect connected fromSavedConnection describeRegistration register agent.discover
    agent.challenge agent.solveChallenge agent.registerAnonymous agent.registerServiceAuth
    agent.exchange agent.startClaim agent.pollClaim agent.waitForClaim agent.revoke`),
  SandboxClient: words(`
    resume`),
  client: words(`
    usage sendTo buildRequest flow describe teams.invites.list teams.invites.accept
    teams.invites.decline endpoints.create endpoints.list endpoints.get endpoints.delete
    endpoints.update endpoints.previewResponse endpoints.send endpoints.sendTemplate requests.list
    requests.listPaginated requests.get requests.waitFor requests.waitForAll requests.search
    requests.count requests.clear requests.replay requests.subscribe requests.export
    emails.address emails.list emails.get emails.latest emails.waitFor emails.waitForAll
    emails.sendTest emails.render emails.toJson emails.toInbound forwarding.secret
    forwarding.rotateSecret forwarding.configure forwarding.test forwarding.deliveries
    forwarding.summary forwarding.requestDeliveries forwarding.emailDeliveries
    forwarding.redeliver forwarding.redeliverFailed destinations.list destinations.create
    destinations.update destinations.get destinations.delete destinations.secret
    destinations.rotateSecret destinations.reorder destinations.test destinations.preview
    templates.listProviders templates.get teams.list teams.members teams.share teams.unshare
    teams.invite`),
  sandbox: words(`
    registrationId expiresAt registration claim waitForClaim revokeToken endpoints.create
    endpoints.list endpoints.get endpoints.delete requests.list requests.get requests.waitFor
    requests.waitForAll`),
  pending: words(`
    userCode verificationUri expiresAt interval registrationId wait restart`),
  flow: words(`
    createEndpoint setMock send sendTemplate waitForCapture verifySignature replayTo cleanup run`),
  store: words(`
    resolve load save remove`),
};

export const TYPES = words(`
  Request Endpoint EmailCapture EmailAddress EmailField EmailAttachment EmailExtracts
  ExtractedLink TeamShare UsageInfo ResponsePreview MockResponse ResponseRule Condition
  Destination DestinationSummary DestinationFilter DestinationHeader DestinationPreview
  DestinationTestResult SendTestEmailResult RenderedEmail RelayedRequestInfo Team TeamMember
  TeamInvite SandboxEndpoint SandboxClaimAttempt EmailRequest SearchResult PaginatedResult
  ForwardingDelivery DeliveryLogEntry DeliveryAttempt DeliverySummary ForwardingTestResult
  EmailReceivedEvent RequestReceivedEvent ClientOptions ClientHooks RetryOptions SearchFilters
  EmailCriteria DestinationInput CreateEndpointOptions UpdateEndpointOptions
  ListEndpointsOptions PreviewResponseOptions PreviewDestinationOptions SendOptions
  SendTemplateOptions SendToOptions ListRequestsOptions ListPaginatedRequestsOptions
  ClearRequestsOptions ExportRequestsOptions WaitForOptions WaitForAllOptions SubscribeOptions
  ListEmailsOptions WaitForEmailOptions WaitForEmailsOptions SendTestEmailOptions
  ConfigureForwardingOptions ListDeliveriesOptions`);
