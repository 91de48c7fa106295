package webhookscc_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The public names of the official Go SDK 0.3. A line is a prefix and the names under it.
const official = `
: New NewSandbox Connect Connected BuildRequest TemplateProviders TemplateProvider Version Option Client Sandbox Connection
: WithAPIKey WithBaseURL WithWebhookURL WithTimeout WithRetry WithEmailDomain WithHTTPClient WithClientName WithAgentFile
: DefaultBaseURL DefaultWebhookURL DefaultEmailDomain DefaultClientName APIKeyEnv BaseURLEnv WebhookURLEnv AgentFileEnv
: ErrMissingAPIKey ErrNotConnected ErrUnauthorized ErrNotFound ErrRateLimited ErrTimeout Field Value Null KindHTTP KindEmail
: Matcher MatchMethod MatchHeader MatchHeaderPresent MatchQueryParam MatchQueryParamPresent MatchPath MatchBodyPath
: MatchBodySubset MatchContentType MatchAll MatchAny MatchVerified MatchUnverified MatchEmail IsEmailRequest
: ExtractCode ExtractLink ExtractActionLink FormatEmailAddress IsValidEmailTag EmailFieldIssues
: FormatAuto FormatAsReceived FormatJSON FormatTemplate FormatChat FormatPostmark FormatSendGrid FormatMailgun FormatCloudMailin
: EmailCapture EmailAddress EmailField EmailAttachment EmailExtracts ExtractedLink TeamShare Usage ResponseRule
: ResponsePreview PreviewRule PreviewedResponse PreviewRequest SendTestEmailResult RenderedEmail RenderEmailOptions
: Destination DestinationFilter DestinationHeader DestinationHeaderInput DestinationInput DestinationSummary DeliveryCounts
: DestinationRequest DestinationPreview PreviewedDelivery DestinationTestResult SenderTime CaptureEmailOptions
: ListDestinationsOptions TestDestinationOptions PreviewDestinationOptions
Client.: Endpoints Requests Emails Forwarding Destinations Usage SendTo WithTemporaryEndpoint CaptureDuring CaptureEmailDuring
EndpointsService.: Create List Get Delete Update PreviewResponse Send
RequestsService.: List ListPage Get WaitFor WaitForAll Search Count Clear Replay Subscribe
EmailsService.: Address AddressOf List Get Latest WaitFor WaitForAll SendTest Render
ForwardingService.: Secret RotateSecret
DestinationsService.: List Create Update Get Delete Secret RotateSecret Reorder Test Preview
Sandbox.: Endpoints Requests RegistrationID ExpiresAt Claim WaitForClaim RevokeToken
SandboxEndpointsService.: Create List Get Delete
SandboxRequestsService.: List Get WaitFor WaitForAll
Connection.: Attempt RegistrationID Wait NewCode
RetryOptions.: MaxAttempts Backoff RetryOn
CreateEndpointOptions.: Name Ephemeral ExpiresIn MockResponse NotificationURL ResponseRules
UpdateEndpointOptions.: Name MockResponse NotificationURL ResponseRules SigningProvider SigningSecret SigningHeader
UpdateEndpointOptions.: ShowEmailExtracts EmailFields ForwardEnabled ForwardURL
PreviewResponseOptions.: RequestID MockResponse ResponseRules
SendOptions.: Method Headers Body Provider Secret Template Event Timestamp MessageID
ListOptions.: Limit Since Kind
PageOptions.: Limit Cursor Kind
SearchOptions.: Slug Method Kind Query From To Limit Offset Order
ClearOptions.: Before
SandboxListOptions.: Since Limit
WaitOptions.: Timeout PollInterval Match Since
CaptureOptions.: Timeout PollInterval Count Match Name
SubscribeOptions.: Timeout Reconnect MaxReconnectAttempts ReconnectBackoff IdleTimeout OnReconnect
EmailQuery.: Tag Untagged Subject SubjectPattern From FromPattern To ToPattern Match Since Limit Timeout PollInterval
Request.: ID EndpointID Slug Method Path Headers Body QueryParams IP Size ReceivedAt ContentType BodyRaw SignatureVerified
Request.: SignatureError SigningProvider Kind Email Extracts EmailFields ReplyText Raw Header BodyBytes JSON IsEmail
Headers.: Get Lookup
RequestPage.: Items Cursor HasMore
Endpoint.: ID Slug CreatedAt Name URL EmailAddress IsEphemeral ExpiresAt NotificationURL MockResponse ResponseRules Raw
Endpoint.: SigningProvider HasSigningSecret ShowEmailExtracts EmailFields ForwardEnabled ForwardURL SharedWith FromTeams
MockResponse.: Status Body Headers Delay
ResponseRuleCondition.: Field Op Value Name Path
Response.: StatusCode Header Body
BuiltRequest.: Method URL Headers Body
SandboxEndpoint.: RequestCount Limits
SandboxLimits.: ExpiresAt MaxEndpoints RequestLimit BudgetUsed BudgetLimit
ClaimAttempt.: UserCode VerificationURI ExpiresAt Interval MovesEndpoints
Error.: StatusCode Message RetryAfter RateLimit
RateLimit.: Limit Remaining Reset
TimeoutError.: After
SandboxError.: StatusCode Code Message
AgentAuthError.: Code Status Description Details RetryAfter
agent.: Solve Algorithm MaxWorkBits AuthError ErrUnsolvable
agent.Client.: BaseURL HTTPClient Timeout UserAgent Discover Challenge RegisterAnonymous RegisterServiceAuth Exchange
agent.Client.: StartClaim PollClaim WaitForClaim Revoke
verify.: ForwardedEmail ForwardedRequest ForwardedJSON RelayedRequest WithTolerance WithNow Event Relayed Error
verify.: CodeMissingHeaders CodeTimestampOutOfRange CodeInvalidSignature CodeInvalidPayload ErrEmptyKey
whktest.: Client Endpoint`

// publicNames lists every declaration, method and field, spelled as in the list above.
func publicNames() map[string]bool {
	names := map[string]bool{}
	for _, path := range append(must(filepath.Glob("*.go")), must(filepath.Glob("*/*.go"))...) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		prefix := strings.TrimLeft(filepath.Dir(path)+".", ".")
		ast.Inspect(must(parser.ParseFile(token.NewFileSet(), path, nil, 0)), func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				owner := ""
				if node.Recv != nil {
					owner = strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*") + "."
				}
				names[prefix+owner+node.Name.Name] = true
				return false
			case *ast.ValueSpec:
				for _, name := range node.Names {
					names[prefix+name.Name] = true
				}
			case *ast.TypeSpec:
				names[prefix+node.Name.Name] = true
				if members, ok := node.Type.(*ast.StructType); ok {
					for _, member := range members.Fields.List {
						for _, name := range member.Names {
							names[prefix+node.Name.Name+"."+name.Name] = true
						}
					}
				}
			}
			return true
		})
	}
	return names
}

// A name that is missing must be in the Go section of docs/migrating.md, by itself or by its type,
// and nothing that exists may be listed there.
func TestEveryOfficialNameExistsOrIsListed(t *testing.T) {
	_, section, _ := strings.Cut(string(must(os.ReadFile("../docs/migrating.md"))), "\n## Go\n")
	section, _, _ = strings.Cut(section, "\n## ")
	_, table, _ := strings.Cut(section, "| Missing |")
	names, listed := publicNames(), map[string]bool{}
	for _, row := range regexp.MustCompile(`(?m)^\|[^|]*`).FindAllString(table, -1) {
		for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(row, -1) {
			if listed[name[1]] = true; names[name[1]] {
				t.Errorf("%s exists now; take it out of docs/migrating.md", name[1])
			}
		}
	}
	for line := range strings.Lines(strings.TrimSpace(official)) {
		prefix, members, _ := strings.Cut(line, ":")
		for _, name := range strings.Fields(members) {
			if !names[prefix+name] && !listed[prefix+name] && !listed[strings.TrimSuffix(prefix, ".")] {
				t.Errorf("%s is missing", prefix+name)
			}
		}
	}
}
